//! Trains image classifiers for microcontroller cameras.
//!
//! ```no_run
//! use covarium::{Folder, Options, Quiet, TrainingSet};
//!
//! let options = Options::default();
//! let set = TrainingSet::load(&Folder::open(&["pictures"], "train")?, &options, &Quiet)?;
//! let trained = covarium::train(&set, &options, &Quiet)?;
//! println!("{} bytes, {:?} right", trained.bytes.len(), trained.accuracy());
//! # Ok::<(), covarium::Error>(())
//! ```
//!
//! Frames that are already in memory go through [`TrainingSet::from_frames`]. To show progress or
//! to cancel, implement [`Progress`].
//!
//! Fitting is done here, in floats. Every descriptor and every answer comes from `covarium-core`,
//! as it would on the device.
//!
//! # Layers
//!
//! Each folder of the source imports only from those above it in this table.
//!
//! | Folder | Holds |
//! |---|---|
//! | `base` | Errors, limits, the count of right answers, and shared arithmetic |
//! | `io` | Reading, atomic writing, model files, typed values and progress |
//! | `data` | From files to labelled frames; duplicates, folds and augmentation |
//! | `describe` | From frames to descriptors, and fitting the map that this takes |
//! | `heads` | From descriptors to a classifier: CDL, one class or a gallery |
//! | `cost` | The cycles, RAM and flash that a model takes on a device |
//! | `apply` | Using a finished model: predicting, evaluating and enrolling |
//! | `plan` | The user's options and budget, and the recipes that fit them |
//! | `train` | Choosing a recipe, fitting it, and estimating its accuracy |
//! | `present` | What people look at: the report, exports, drawings and contact sheets |
//! | `cluster` | Sorting unlabelled captures and tables |
//! | `research` | The inner steps, made public for experiments |

mod apply;
mod base;
mod cluster;
pub mod cost;
mod data;
mod describe;
mod heads;
mod io;
mod plan;
mod present;
pub mod research;
mod train;

pub use apply::enrol::{enrol, forget};
pub use apply::evaluate::evaluate;
pub use apply::predict::{Answer, classify_frame, predict};
pub use base::error::{DumpError, Error, OptionError, Remedy};
pub use base::evaluation::{Attempt, Evaluation};
pub use base::limits;
pub use base::resources::Resources;
pub use cluster::{captures, table};
pub use data::augmentation::Augmentation;
pub use data::files::is_picture;
pub use data::folder::{Folder, LabelledSource};
pub use data::loading::FrameOptions;
pub use data::picture::Picture;
pub use data::source::{Decoding, Source};
pub use data::training_set::{LabelledFrame, TrainingSet};
pub use describe::settings::{
    DescriptorSettings, Embedding, Frequencies, Landmarks, NystromKernel, Scale,
};
pub use heads::job::Details;
pub use heads::{HeadKind, HeadSettings};
pub use io::model_file::{ModelFile, ModelOutput};
pub use io::output::FileKind;
pub use io::parse;
pub use io::progress::{Note, Progress, Quiet, Task};
pub use plan::architecture::Architecture;
pub use plan::options::{Conditions, Options};
pub use plan::preset::Preset;
pub use plan::recipe::Recipe;
pub use present::drawing::draw;
pub use present::export::{Export, Language};
pub use present::figures;
pub use present::peek::{Peek, peek};
pub use present::report::{Controls, Report};
pub use train::model::{Alternative, Trained};
pub use train::validation::{CrossValidation, Split, cross_validate};
pub use train::{retrain, train};
