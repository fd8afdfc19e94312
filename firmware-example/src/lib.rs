//! What the example needs from its board. On yours, replace [`camera`] with your sensor's driver.

#![no_std]

pub mod camera;
pub mod console;
pub mod row_queue;
pub mod startup;
pub mod storage;
