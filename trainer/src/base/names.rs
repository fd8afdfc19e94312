//! Comparing the names of classes.

use unicode_normalization::UnicodeNormalization;

/// Whether two names are the same text. A Mac spells an accented letter as two characters, where
/// other systems have one.
pub fn is_same_name(a: &str, b: &str) -> bool {
    a == b || (!(a.is_ascii() && b.is_ascii()) && a.nfc().eq(b.nfc()))
}
