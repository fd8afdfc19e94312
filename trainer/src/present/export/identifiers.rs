//! Names that both C and Rust accept, from any text.

use std::collections::HashMap;

/// With a prefix of as many, a name still differs within the 63 characters that C promises to tell
/// apart.
const MOST_CHARACTERS: usize = 24;

/// Capitals and digits, with single underscores between the words. It may be empty.
fn words(text: &str) -> String {
    let ascii = deunicode::deunicode_with_tofu(text, " ").to_ascii_uppercase();
    let words = ascii.split(|character: char| !character.is_ascii_alphanumeric());
    let mut joined = Vec::from_iter(words.filter(|word| !word.is_empty())).join("_");
    joined.truncate(MOST_CHARACTERS);
    joined.trim_end_matches('_').to_owned()
}

/// What C's names start with. It keeps clear of those in `covarium.h`.
pub fn prefix(name: &str) -> String {
    match words(name) {
        words if words.is_empty() => "MODEL".into(),
        words if words == "COVARIUM" => "COVARIUM_EXPORT".into(),
        words if words.starts_with(|first: char| first.is_ascii_digit()) => {
            format!("MODEL_{words}")
        }
        words => words,
    }
}

/// A distinct name for each label. Those that would be alike, or empty, end in their class's
/// number.
pub fn of_classes(labels: &[&str]) -> Vec<String> {
    let mut names = Vec::from_iter(labels.iter().map(|label| words(label)));
    let mut is_numbered = vec![false; labels.len()];
    // Numbered names differ from each other, but one may now equal a plain one.
    loop {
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
