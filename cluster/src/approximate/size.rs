//! The limit on the size of an approximation.

use crate::base::error::Error;

pub const BAD_SIZE: Error =
    Error::Option("an approximation's size must be from 1 up to the size of the original");

pub fn check_size(size: usize, original: usize) -> Result<(), Error> {
    if (1..=original).contains(&size) { Ok(()) } else { Err(BAD_SIZE) }
}
