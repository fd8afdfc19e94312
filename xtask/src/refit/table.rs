//! Rewriting the values in the cost model's table of constants.

use anyhow::{Context, Result};
use covarium::FileKind;
use covarium::cost::Constant;

use crate::checkout::root;

/// Where the table is in the checkout.
pub const PATH: &str = "trainer/src/cost/constants.rs";

const RUST_MODULE: FileKind =
    FileKind { name: "a Rust module", recognises: |start| start.starts_with(b"//!") };

/// Gives these constants new values, and leaves the rest of the file as it is.
pub fn write(values: &[(Constant, Vec<f64>)]) -> Result<()> {
    let path = root().join(PATH);
    let source = with_values(std::fs::read_to_string(&path)?, values)?;
    Ok(RUST_MODULE.write(&path, source.as_bytes())?)
}

/// A row of the table reads `Name: Quantity per "unit" = value, value;`.
fn with_values(mut source: String, values: &[(Constant, Vec<f64>)]) -> Result<String> {
    for (constant, value) in values {
        let place_of_value = || {
            let row = source.find(&format!(" {constant:?}: "))?;
            let end = row + source[row..].find(';')?;
            Some(row + source[row..end].rfind("= ")? + 2..end)
        };
        let place = place_of_value().with_context(|| format!("{PATH} lacks {constant:?}"))?;
        source.replace_range(place, format!("{value:?}").trim_matches(['[', ']']));
    }
    Ok(source)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_constant_is_rewritten_on_its_own_row_and_nothing_else_changes() {
        let source = std::fs::read_to_string(root().join(PATH)).unwrap();
        for &constant in Constant::ALL {
            let rewritten = with_values(source.clone(), &[(constant, vec![0.125])]).unwrap();
            let changed = rewritten.lines().zip(source.lines()).filter(|(new, old)| new != old);
            let quantity = constant.quantity();
            let unit = constant.unit();
            assert_eq!(
                Vec::from_iter(changed.map(|(new, _)| new.trim())),
                [format!("{constant:?}: {quantity:?} per {unit:?} = 0.125;")]
            );
            assert_eq!(
                with_values(rewritten, &[(constant, constant.values().to_vec())]).unwrap(),
                source
            );
        }
    }
}
