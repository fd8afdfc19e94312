//! What can go wrong on the host.
//!
//! A message names the cause. It never names a command-line flag, as the caller may be another
//! program: where a setting would help, [`Error::remedy`] says which.

mod dump;
mod option;
mod remedy;
mod table;

use std::io;
use std::path::{Path, PathBuf};

use covarium_core::descriptor::ObservationError;
use covarium_core::enrol::EnrolError;
use covarium_core::limits::{MAX_CAMERA_SIDE, MAX_CLASSES, MAX_LABEL_BYTES};
use covarium_core::{FrameError, ModelError, SetupError, Size};

pub use self::dump::DumpError;
pub use self::option::OptionError;
pub use self::remedy::Remedy;
pub use self::table::{Column, TableError};
use super::limits::{MAX_FILE_BYTES, MAX_FRAMES_BYTES, MAX_PICTURES};
use super::resources::Resources;

/// Why a job could not be done.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the messages say it")]
pub enum Error {
    // Reading and writing files.
    #[error("{path}: {cause}")]
    Io { path: PathBuf, cause: io::Error },
    #[error("{path}: the file is over the limit of {} GB", MAX_FILE_BYTES >> 30)]
    FileTooLarge { path: PathBuf },
    #[error("{path}: this is not a regular file")]
    NotAFile { path: PathBuf },
    #[error("{path}: the file is read-only, and will not be replaced")]
    ReadOnly { path: PathBuf },
    #[error("{path}: this file is not {kind} that Covarium wrote, and will not be overwritten")]
    WouldOverwrite { path: PathBuf, kind: &'static str },
    #[error(
        "{path} was changed by another program during this work, so nothing was written. Try again"
    )]
    ChangedMeanwhile { path: PathBuf },
    #[error("cannot copy {path}: {cause}")]
    Copy { path: PathBuf, cause: io::Error },
    #[error("cannot copy into {path}: {cause}")]
    CopyDestination { path: PathBuf, cause: &'static str },

    // Pictures, dumps and tables.
    #[error("{path}: cannot be read as a picture: {cause}")]
    Picture { path: PathBuf, cause: String },
    #[error("{path}: cannot be read as a picture: it is empty, damaged or of another format")]
    NotAPicture { path: PathBuf },
    #[error(
        "{path}: HEIC and AVIF pictures cannot be read. Make sure that the name ends in .HEIC, and put a JPEG of the same name beside it:\n  with ImageMagick:  magick mogrify -format jpg *.HEIC\n  on a Mac:          sips -s format jpeg IMG.HEIC --out IMG.jpg\nAn iPhone takes JPEGs under Settings > Camera > Formats > Most Compatible"
    )]
    Heif { path: PathBuf },
    #[error("{path}: this format cannot be read. Save a PNG or a JPEG of the same name beside it")]
    UnsupportedFormat { path: PathBuf },
    #[error("{path}: this file stands for a picture that is only in iCloud. Download it")]
    NotDownloaded { path: PathBuf },
    #[error(
        "{path}: the picture is {width}x{height}; the limits are {MAX_CAMERA_SIDE} pixels a side, and {} GB decoded",
        MAX_FILE_BYTES >> 30
    )]
    PictureTooLarge { path: PathBuf, width: u32, height: u32 },
    #[error(
        "{path}: its 16-bit levels reach only {peak}, and it does not say how many bits it uses"
    )]
    UnknownDepth { path: PathBuf, peak: u16 },
    #[error("{path}: its levels reach {peak}, which is more than {bits} bits can hold")]
    DepthExceeded { path: PathBuf, peak: u16, bits: u8 },
    #[error("{path}: cannot be read as a sensor's frame: {cause}")]
    Dump { path: PathBuf, cause: DumpError },
    #[error("{path}: {cause}")]
    Table { path: PathBuf, cause: TableError },

    // Data sets.
    #[error(
        "{path}: found no class folders with pictures. The layout is one folder a class:\n  {path}/wood/1.jpg\n  {path}/wood/2.jpg\n  {path}/steel/1.jpg\n"
    )]
    NoClasses { path: PathBuf },
    #[error("{path}: found no pictures. To cluster a table, name its file")]
    NoPictures { path: PathBuf },
    #[error("{path}: this should be a folder that holds the unknown pictures, but none was found")]
    NoUnknownPictures { path: PathBuf },
    #[error(
        "{path}: the folder of unknown pictures holds every class too. Name one that holds only \
         what the model should reject"
    )]
    EverythingUnknown { path: PathBuf },
    #[error("{path}: a class's name must be UTF-8, of at most {MAX_LABEL_BYTES} bytes")]
    ClassName { path: PathBuf },
    #[error("there are {0} classes and a model holds at most {MAX_CLASSES}")]
    TooManyClasses(usize),
    #[error("there are {0} pictures and the limit is {MAX_PICTURES}")]
    TooManyPictures(usize),
    #[error("{pictures} frames of {size} would take over {} GB of memory", MAX_FRAMES_BYTES >> 30)]
    FramesTooLarge { pictures: usize, size: Size },
    #[error("frame {index} has {actual} bytes where {expected} were expected")]
    FrameLength { index: usize, expected: usize, actual: usize },
    #[error("there are no frames to train on")]
    NoFrames,
    #[error("the unknown frames differ from the others in size or colour")]
    UnknownFramesDiffer,
    #[error("there is only one class, so there is no accuracy to measure")]
    OneClass,
    #[error("no class has two different pictures, so none can be held out")]
    NothingToHoldOut,
    #[error("cannot make {wanted} folds of these pictures and captures")]
    TooManyFolds { wanted: usize, possible: usize },

    // Models and enrolled classes.
    #[error("{path}: {cause}")]
    ModelFile { path: PathBuf, cause: ModelError },
    #[error("{path}: this is a folder, where a model's file was expected")]
    ModelIsFolder { path: PathBuf },
    #[error(
        "{path} holds enrolled frames of {labels:?}, which would be lost. Write to another file, or start from that one"
    )]
    WouldLoseEnrolled { path: PathBuf, labels: Vec<String> },
    #[error("{name}: {cause}")]
    Example { name: String, cause: EnrolError },
    #[error("{0}")]
    Label(String),
    #[error("the old model's descriptor cannot be kept: {0}")]
    KeptDescriptor(&'static str),

    // Options and budgets.
    #[error(transparent)]
    Option(#[from] OptionError),
    #[error("no model fits in {exceeded}: with these options the least is {least}")]
    NothingFits { exceeded: Resources, least: Resources },
    #[error("the work was cancelled")]
    Cancelled,

    #[error(transparent)]
    Model(#[from] ModelError),
    #[error(transparent)]
    Setup(#[from] SetupError),
    #[error(transparent)]
    Enrol(#[from] EnrolError),
    #[error(transparent)]
    Frame(#[from] FrameError),
    #[error(transparent)]
    Observation(#[from] ObservationError),
    #[error(transparent)]
    Geometry(#[from] covarium_core::spd::NotPositiveDefinite),
    #[error(transparent)]
    Cluster(#[from] covarium_cluster::Error),
}

impl Error {
    /// The setting that would help, if there is one.
    pub fn remedy(&self) -> Option<Remedy> {
        Some(match self {
            Self::NotAPicture { .. } | Self::NoClasses { .. } | Self::NoPictures { .. } => {
                Remedy::ReadAsDumps
            }
            Self::Dump { cause: DumpError::Picture { .. }, .. } => Remedy::ReadAsPictures,
            Self::Dump { cause: DumpError::Ambiguous { .. }, .. } => Remedy::SettleFrameCount,
            Self::UnknownDepth { .. } => Remedy::GiveBits,
            Self::FramesTooLarge { .. } | Self::Setup(SetupError::WindowTooSmall { .. }) => {
                Remedy::SmallerSize
            }
            Self::TooManyFolds { possible, .. } => Remedy::FewerFolds(*possible),
            Self::WouldLoseEnrolled { .. } => Remedy::KeepDescriptor,
            Self::Option(OptionError::GridTooFine { .. }) => Remedy::LargerSize,
            _ => return None,
        })
    }

    /// Attaches a path to the errors of an operation on it.
    pub(crate) fn io(path: &Path) -> impl Fn(io::Error) -> Self {
        |cause| Self::Io { path: path.to_owned(), cause }
    }

    /// Attaches a path to the reason why its file is no dump.
    pub(crate) fn dump(path: &Path, cause: DumpError) -> Self {
        Self::Dump { path: path.to_owned(), cause }
    }
}
