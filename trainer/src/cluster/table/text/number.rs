//! Numbers as spreadsheets write them.

use crate::base::error::TableError;
use crate::cluster::table::headings::is_among;
use crate::cluster::table::options::Decimal;

/// What stands for a missing value.
const MISSING: [&str; 18] = [
    "", "-", "?", "na", "n/a", "nd", "n.d.", "nan", "null", "none", "inf", "-inf", "#n/a",
    "#div/0!", "#value!", "#ref!", "#name?", "#num!",
];

impl Decimal {
    /// Reads a finite number. The other mark, a space or an apostrophe may separate its thousands.
    pub(super) fn parse(self, field: &str) -> Option<f64> {
        if self == Self::Point
            && let Ok(number) = field.parse::<f64>()
        {
            return number.is_finite().then_some(number);
        }
        let (mark, other) = if self == Self::Point { ('.', ',') } else { (',', '.') };
        let field = field.replace('−', "-");
        let (whole, fraction) = field.split_once(mark).unwrap_or((&field, ""));
        let groups = Vec::from_iter(whole.split([other, ' ', '\u{a0}', '\u{202f}', '\'', '’']));
        let leading = groups[0].trim_start_matches(['-', '+']);
        let is_three_digits = |it: &&str| it.len() == 3 && it.bytes().all(|it| it.is_ascii_digit());
        let is_grouped = (1..=3).contains(&leading.len())
            && !leading.starts_with('0')
            && groups[1..].iter().all(is_three_digits);
        let plain = if field.contains(mark) {
            format!("{}.{fraction}", groups.concat())
        } else {
            groups.concat()
        };
        plain
            .parse()
            .ok()
            .filter(|number: &f64| number.is_finite() && (groups.len() == 1 || is_grouped))
    }

    /// The mark that most of the fields show.
    pub(super) fn of<'a>(
        fields: impl Iterator<Item = &'a str>,
        delimiter: u8,
    ) -> Result<Self, TableError> {
        let mut points_over_commas = 0i64;
        let mut ambiguous = None;
        for field in fields {
            match (Self::Point.parse(field), Self::Comma.parse(field)) {
                (Some(_), None) => points_over_commas += 1,
                (None, Some(_)) => points_over_commas -= 1,
                (Some(point), Some(comma)) if point != comma => {
                    ambiguous = ambiguous.or(Some(field))
                }
                _ => {}
            }
        }
        // Semicolons are used because the comma is the decimal mark.
        let expects_comma = delimiter == b';';
        match (points_over_commas, ambiguous) {
            (..0, _) => Ok(Self::Comma),
            (1.., _) => Ok(Self::Point),
            (0, Some(field)) if field.contains(',') != expects_comma => {
                Err(TableError::DecimalOrThousands { field: field.into() })
            }
            (0, _) => Ok(if expects_comma { Self::Comma } else { Self::Point }),
        }
    }
}

/// What a field holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Content {
    /// Nothing, or a stand-in for a missing value, such as `NA`.
    Missing,
    Number,
    /// A number with a unit, a currency or a bound, such as `5 kg`, `$5` or `<0.1`.
    Quantity,
    /// Any other text, including a name with digits in it.
    Word,
}

impl Content {
    pub fn of(field: &str) -> Self {
        let bare = field
            .trim_start_matches([
                '$', '€', '£', '¥', '(', '\'', '=', '"', '<', '>', '≤', '≥', '~', '-', ' ',
            ])
            .trim_end_matches(|last: char| !last.is_ascii_digit());
        if is_number(field) {
            Self::Number
        } else if is_among(&MISSING, field) {
            Self::Missing
        } else if is_number(bare) {
            Self::Quantity
        } else {
            Self::Word
        }
    }

    /// Whether at least half of the fields that hold a value have this content.
    pub fn prevails(self, fields: &[&str]) -> bool {
        let mut values = Vec::from_iter(fields.iter().copied().map(Self::of));
        values.retain(|&content| content != Self::Missing);
        let matching = values.iter().filter(|&&content| content == self).count();
        matching > 0 && 2 * matching >= values.len()
    }
}

/// A field's number, with a decimal point if it can be read so, or else with a decimal comma.
pub fn any_number(field: &str) -> Option<f64> {
    Decimal::Point.parse(field).or_else(|| Decimal::Comma.parse(field))
}

pub fn is_number(field: &str) -> bool {
    any_number(field).is_some()
}

/// Whether there are three or more whole numbers, each one more than the one before.
pub fn counts_up(fields: &[impl AsRef<str>]) -> bool {
    let numbers = fields.iter().map(|field| field.as_ref().parse());
    let numbers: Vec<u64> = numbers.collect::<Result<_, _>>().unwrap_or_default();
    numbers.len() > 2 && numbers.windows(2).all(|pair| pair[0].checked_add(1) == Some(pair[1]))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn marks_and_groups_are_read_strictly() {
        for (field, point, comma) in [
            ("1,234.5", Some(1234.5), None),
            ("−1.234,5", None, Some(-1234.5)),
            ("1\u{a0}234", Some(1234.0), Some(1234.0)),
            ("1,234", Some(1234.0), Some(1.234)),
            ("0,234", None, Some(0.234)),
            ("2,5E-01", None, Some(0.25)),
            ("1.2.3", None, None),
            ("nan", None, None),
            ("", None, None),
        ] {
            assert_eq!(
                (Decimal::Point.parse(field), Decimal::Comma.parse(field)),
                (point, comma),
                "{field}"
            );
        }
    }
}
