//! The options that settle a table's errors.

use covarium::table::TableError;
use covarium_cluster::Error::{Negative, NotFinite};

/// What to print straight after an error's own message. It is empty if no option helps.
pub fn advice(error: &TableError) -> &'static str {
    match error {
        TableError::HeadingsOrData { .. } => ": give --numeric-headings or --no-headings",
        TableError::TotalOrData { .. } => ": give --totals skip or --totals keep",
        TableError::CommentOrData { .. } => ": give --comments skip or --comments keep",
        TableError::NamesOrMeasure { .. } => ": give it to --id, --ignore or --measure",
        TableError::DecimalOrThousands { .. } => ": give --decimal point or --decimal comma",
        TableError::OtherDecimalMark { .. } => ". If they are misread, give --decimal",
        TableError::OneColumnOrTwo => ". For two columns, give --decimal point",
        TableError::PartlyEmptyColumn { .. }
        | TableError::MissingValue { .. }
        | TableError::NotANumber { .. } => ", or --ignore the column",
        TableError::ColumnOfArray => {
            ": --id and --ignore are for text, and --labels must name a file that exists"
        }
        TableError::Clustering(NotFinite { .. } | Negative { .. }) => {
            " (rows and columns of numbers count from 0)"
        }
        _ => "",
    }
}
