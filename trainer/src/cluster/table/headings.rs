//! What a column's heading says of it, in a table or in a file of labels.

const NAMES: [&str; 8] = ["id", "idx", "#", "no.", "nr", "nr.", "name", "unnamed: 0"];
const NAMES_OR_MEASURES: [&str; 5] = ["index", "item", "row", "sample", "key"];
const CLASSES: [&str; 6] = ["label", "labels", "class", "target", "cluster", "category"];

pub fn is_among(words: &[&str], text: &str) -> bool {
    words.iter().any(|word| word.eq_ignore_ascii_case(text))
}

/// Whether a heading is that of the rows' names. `userID` and `No` are, but `LIPID` and `NO`, which
/// is nitric oxide, are not.
pub fn heads_names(heading: &str) -> bool {
    let before_id = heading.strip_suffix("Id").or(heading.strip_suffix("ID"));
    is_among(&NAMES, heading)
        || heads_names_or_measure(heading)
        || heading == "No"
        || before_id.is_some_and(|start| start.ends_with(char::is_lowercase))
        || heading.rsplit(['_', ' ', '-', '.']).next().is_some_and(|last| is_among(&["id"], last))
}

pub fn heads_names_or_measure(heading: &str) -> bool {
    is_among(&NAMES_OR_MEASURES, heading)
}

pub fn heads_dates(heading: &str) -> bool {
    heading.split(['_', ' ']).any(|word| word.eq_ignore_ascii_case("date"))
}

pub fn heads_classes(heading: &str) -> bool {
    is_among(&CLASSES, heading)
}
