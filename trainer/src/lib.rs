//! Trains image classifiers for microcontroller cameras from folders of pictures.
//!
//! ```no_run
//! use covarium::{Folder, Options, Progress, TrainingSet};
//!
//! let (options, progress) = (Options::default(), Progress::hidden());
//! let set = TrainingSet::load(&Folder::open(&["pictures"], "train")?, &options, &progress)?;
//! let trained = covarium::train(&set, &options, &progress)?;
//! println!("{} bytes, {:?} right", trained.bytes.len(), trained.accuracy);
//! # Ok::<(), covarium::Error>(())
//! ```
//!
//! Fitting is done here, in floats. Every descriptor and every answer comes from `covarium-core`,
//! as it would on the device.

mod budget;
pub mod captures;
pub mod cost;
mod dataset;
mod drawing;
mod enrol;
mod error;
mod evaluate;
mod export;
pub mod figures;
mod fit;
mod input;
pub mod limits;
mod model_file;
mod observer;
mod options;
mod output;
pub mod parse;
mod peek;
mod predict;
mod progress;
mod recipe;
mod report;
pub mod research;
mod search;
mod sheet;
mod stages;
pub mod table;
mod train;
mod trials;
mod validation;

pub use budget::BudgetLimits;
pub use dataset::{Decoding, DumpError, Folder, Picture, Source, TrainingSet, is_picture};
pub use drawing::draw;
pub use enrol::{enrol, forget};
pub use error::Error;
pub use evaluate::{Attempt, ClassScore, Evaluation, evaluate};
pub use export::{Export, Language};
pub use model_file::{ModelFile, ModelOutput};
pub use options::{Embedding, Landmarks, NystromKernel, Options, Preset, Scale};
pub use output::FileKind;
pub use peek::{Peek, peek};
pub use predict::{Answer, classify_frame, predict};
pub use progress::Progress;
pub use recipe::Recipe;
pub use report::Report;
pub use search::Alternative;
pub use train::{Trained, retrain, train};
pub use validation::{CrossValidation, cross_validate};
