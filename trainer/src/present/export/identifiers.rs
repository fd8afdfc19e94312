//! Names that both C and Rust accept, from any text.

use std::collections::HashMap;

/// A prefix and a name of this length each still fit in the 63 characters that C promises to tell
/// apart.
const MAX_CHARACTERS: usize = 24;

/// Keeps only capitals and digits, with single underscores between words. It may give nothing.
fn upper_snake_case(text: &str) -> String {
    let ascii = deunicode::deunicode_with_tofu(text, " ").to_ascii_uppercase();
    let parts = ascii.split(|character: char| !character.is_ascii_alphanumeric());
    let mut joined = Vec::from_iter(parts.filter(|part| !part.is_empty())).join("_");
    joined.truncate(MAX_CHARACTERS);
    joined.trim_end_matches('_').to_owned()
}

/// The prefix of the names in a C header. It never clashes with the names in `covarium.h`.
pub fn prefix(name: &str) -> String {
    match upper_snake_case(name) {
        name if name.is_empty() => "MODEL".into(),
        name if name == "COVARIUM" => "COVARIUM_EXPORT".into(),
        name if name.starts_with(|first: char| first.is_ascii_digit()) => format!("MODEL_{name}"),
        name => name,
    }
}

/// A distinct name for each label. A name that would be empty or clash with another ends in its
/// class's number.
pub fn of_classes(labels: &[&str]) -> Vec<String> {
    let mut names = Vec::from_iter(labels.iter().map(|label| upper_snake_case(label)));
    let mut is_numbered = vec![false; labels.len()];
    // Numbered names differ from each other, but one may equal a plain name, so repeat.
    loop {
        // The empty name starts with one use, so that it always counts as a clash.
        let mut uses = HashMap::from([(String::new(), 1)]);
        names.iter().for_each(|name| *uses.entry(name.clone()).or_default() += 1);
        let clashing =
            (0..names.len()).filter(|&class| !is_numbered[class] && uses[&names[class]] > 1);
        let clashing = Vec::from_iter(clashing);
        if clashing.is_empty() {
            return names.iter().map(|name| format!("CLASS_{name}")).collect();
        }
        for class in clashing {
            names[class] = format!("{}_{class}", names[class]).trim_start_matches('_').to_owned();
            is_numbered[class] = true;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_are_readable_and_distinct() {
        let labels = ["a b", "A-B", "a b 1", "!", "3", "crème brûlée", "Дуб"];
        let expected = ["A_B_0", "A_B_1", "A_B_1_2", "3", "3_4", "CREME_BRULEE", "DUB"];
        assert_eq!(of_classes(&labels), expected.map(|name| format!("CLASS_{name}")));
    }
}
