//! Numbers as spreadsheets write them.

/// The mark between a number's whole part and its fraction.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Decimal {
    /// 1,234.5
    Point,
    /// 1.234,5
    Comma,
}

/// What stands for a missing value.
const MISSING: [&str; 11] =
    ["-", "?", "na", "n/a", "nan", "null", "none", "inf", "-inf", "#n/a", "#div/0!"];

impl Decimal {
    /// A finite number. Its thousands may be set apart, in threes, by the other mark, a space or an
    /// apostrophe.
    pub(super) fn parse(self, cell: &str) -> Option<f64> {
        if self == Self::Point
            && let Ok(number) = cell.parse::<f64>()
        {
            return number.is_finite().then_some(number);
        }
        let (mark, other) = if self == Self::Point { ('.', ',') } else { (',', '.') };
        let cell = cell.replace('−', "-");
        let (whole, fraction) = cell.split_once(mark).unwrap_or((&cell, ""));
        let groups = Vec::from_iter(whole.split([other, ' ', '\u{a0}', '\u{202f}', '\'', '’']));
        let is_digits = |group: &&str| group.bytes().all(|byte| byte.is_ascii_digit());
        let leading = groups[0].trim_start_matches(['-', '+']);
        let is_grouped = (1..=3).contains(&leading.len())
            && !leading.starts_with('0')
            && groups[1..].iter().all(|group| group.len() == 3 && is_digits(group));
        let plain = if cell.contains(mark) {
            format!("{}.{fraction}", groups.concat())
        } else {
            groups.concat()
        };
        plain
            .parse()
            .ok()
            .filter(|number: &f64| number.is_finite() && (groups.len() == 1 || is_grouped))
    }

    /// The mark that some cells show. An error has a cell that could be read either way.
    pub(super) fn of<'a>(
        cells: impl Iterator<Item = &'a str>,
        delimiter: u8,
    ) -> Result<Self, &'a str> {
        let (mut lead, mut doubtful) = (0i64, None);
        for cell in cells {
            match (Self::Point.parse(cell), Self::Comma.parse(cell)) {
                (Some(_), None) => lead += 1,
                (None, Some(_)) => lead -= 1,
                (Some(point), Some(comma)) if point != comma => doubtful = doubtful.or(Some(cell)),
                _ => {}
            }
        }
        // Semicolons are used because the comma is the decimal mark.
        match (lead.signum(), doubtful.map(|cell| cell.contains(',')), delimiter == b';') {
            (-1, ..) | (0, Some(true) | None, true) => Ok(Self::Comma),
            (0, Some(true), false) | (0, Some(false), true) => Err(doubtful.unwrap_or_default()),
            _ => Ok(Self::Point),
        }
    }
}

/// Under either mark.
pub fn is_number(cell: &str) -> bool {
    Decimal::Point.parse(cell).or_else(|| Decimal::Comma.parse(cell)).is_some()
}

pub fn is_missing(cell: &str) -> bool {
    MISSING.iter().any(|missing| missing.eq_ignore_ascii_case(cell))
}

/// A number with a unit, a currency or a per cent sign, as opposed to a name with digits in it.
pub fn is_quantity(cell: &str) -> bool {
    let bare =
        cell.trim_start_matches(['$', '€', '£', '¥', '(', '\'', '=', '"', '<', '>', '~', '-', ' ']);
    is_number(bare.trim_end_matches(|last: char| !last.is_ascii_digit()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn marks_and_groups_are_read_strictly() {
        for (cell, point, comma) in [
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
                (Decimal::Point.parse(cell), Decimal::Comma.parse(cell)),
                (point, comma),
                "{cell}"
            );
        }
    }
}
