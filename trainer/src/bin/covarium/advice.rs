//! The library's messages, with the flags that go with them.

use covarium::table::TableError;
use covarium::{Error, Remedy};
use covarium_cluster::Error::{Negative, NotFinite};
use covarium_core::SetupError;

/// An error's message, and what to type about it.
pub fn message(error: &Error) -> String {
    let text = match error {
        Error::Option(error) => error.message(flag_of),
        Error::Table { cause, .. } => format!("{error}{}", for_table(cause)),
        Error::ModelIsFolder { .. } => format!("{error}. The model's file comes first"),
        Error::Setup(SetupError::ColourNeeded) => format!("{error}, with --grey"),
        _ => error.to_string(),
    };
    with_remedy(text, error.remedy())
}

/// A message, followed by a sentence for its remedy if it has one.
pub fn with_remedy(text: String, remedy: Option<Remedy>) -> String {
    let Some(remedy) = remedy else { return text };
    let sentence = match remedy {
        Remedy::ReadAsDumps => "For a sensor's dumps, add --raw FORMAT:WxH",
        Remedy::ReadAsPictures => "Pictures are read without --raw",
        Remedy::SettleFrameCount => {
            "If it holds several frames, add --multi-frame; if one, name its format in --raw"
        }
        Remedy::GiveBits => {
            "Give --bits 10 or --bits 12, as the camera has, or --bits 16 if the picture is that dark"
        }
        Remedy::GiveAsUnknown => "To have such frames rejected, give their folder to --unknown",
        Remedy::SmallerSize => "Give `train` a smaller --size",
        Remedy::LargerSize => "Give a larger --size",
        Remedy::FewerFolds(folds) => &format!("You can use --folds {folds} or fewer"),
        Remedy::KeepDescriptor => "`train` does so with --keep-descriptor",
        Remedy::Forget => "`covarium forget` drops it",
        Remedy::GiveLimits => "--cycles, --ram and --flash set limits for any job",
    };
    let separator = if text.ends_with('\n') { "" } else { ". " };
    format!("{text}{separator}{sentence}")
}

/// The flag for a field of the library's options.
fn flag_of(field: &str) -> String {
    match field {
        "augmented_images" => "--copies".into(),
        field => format!("--{}", field.replace('_', "-")),
    }
}

/// What follows the message of a table's error. It is empty if no flag helps.
fn for_table(error: &TableError) -> &'static str {
    match error {
        TableError::HeadingsOrData { .. } => ": give --numeric-headings or --no-headings",
        TableError::TotalOrData { .. } => ": give --totals skip or --totals keep",
        TableError::CommentOrData { .. } => ": give --comments skip or --comments keep",
        TableError::MeasureOrNot { .. } => ": give it to --measure, --id or --ignore",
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
