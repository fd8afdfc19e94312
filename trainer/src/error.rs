//! What can go wrong on the host.

use std::io;
use std::path::{Path, PathBuf};

use covarium_core::descriptor::ObservationError;
use covarium_core::enrol::EnrolError;
use covarium_core::limits::{MAX_CAMERA_SIDE, MAX_CLASSES, MAX_LABEL_BYTES};
use covarium_core::{FrameError, ModelError, SetupError, Size};

use crate::limits::{MAX_FILE_BYTES, MAX_FRAMES_BYTES, MAX_PICTURES};
use crate::{BudgetLimits, DumpError};

/// Why a command could not be carried out.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the messages say it")]
pub enum Error {
    #[error("{path}: {cause}")]
    Io { path: PathBuf, cause: io::Error },
    #[error("{path}: cannot be read as a picture: {cause}")]
    Picture { path: PathBuf, cause: String },
    #[error(
        "{path}: HEIC and AVIF pictures cannot be read. Make sure that the name ends in .HEIC, and put a JPEG of the same name beside it:\n  with ImageMagick:  magick mogrify -format jpg *.HEIC\n  on a Mac:          sips -s format jpeg IMG.HEIC --out IMG.jpg\nAn iPhone takes JPEGs under Settings > Camera > Formats > Most Compatible"
    )]
    Heif { path: PathBuf },
    #[error("{path}: this format cannot be read. Save a PNG or a JPEG of the same name beside it")]
    UnsupportedFormat { path: PathBuf },
    #[error("{path}: this stands for a picture that is only in iCloud. Download it")]
    NotDownloaded { path: PathBuf },
    #[error("{path}: the file is over the limit of {} GB", MAX_FILE_BYTES >> 30)]
    FileTooLarge { path: PathBuf },
    #[error("there are {0} pictures and the limit is {MAX_PICTURES}")]
    TooManyPictures(usize),
    #[error(
        "{pictures} frames of {size} would take over {} GB of memory: give a smaller --size",
        MAX_FRAMES_BYTES >> 30
    )]
    FramesTooLarge { pictures: usize, size: Size },
    #[error(
        "{path}: the picture is {width}x{height}; the limits are {MAX_CAMERA_SIDE} pixels a side, and {} GB decoded",
        MAX_FILE_BYTES >> 30
    )]
    PictureTooLarge { path: PathBuf, width: u32, height: u32 },
    #[error(
        "{path}: found no class folders with pictures. The layout is one folder a class:\n  {path}/wood/1.jpg\n  {path}/wood/2.jpg\n  {path}/steel/1.jpg\nFor a sensor's dumps, add --raw FORMAT:WxH"
    )]
    NoClasses { path: PathBuf },
    #[error(
        "{path}: found no pictures. For a sensor's dumps, add --raw FORMAT:WxH; for a table, name its file"
    )]
    NoPictures { path: PathBuf },
    #[error("{path}: a class's name must be UTF-8, of at most {MAX_LABEL_BYTES} bytes")]
    ClassName { path: PathBuf },
    #[error("there are {0} classes and a model holds at most {MAX_CLASSES}")]
    TooManyClasses(usize),
    #[error(
        "none of the classes in the folder, {found:?}, is one of the model's, {known:?}; name each folder as its class"
    )]
    NoCommonClass { found: Vec<String>, known: Vec<String> },
    #[error("{path}: {cause}")]
    ModelFile { path: PathBuf, cause: ModelError },
    #[error("{path}: this file is not {kind} that Covarium wrote, and will not be overwritten")]
    WouldOverwrite { path: PathBuf, kind: &'static str },
    #[error("{path}: cannot be read as a sensor's frame: {cause}")]
    Dump { path: PathBuf, cause: DumpError },
    #[error("{path}: not a regular file; name the file to write")]
    NotAFile { path: PathBuf },
    #[error("{path}: the file is read-only, and will not be replaced")]
    ReadOnly { path: PathBuf },
    #[error(
        "{path} was changed by another program during this work, so nothing was written. Run the command again"
    )]
    ChangedMeanwhile { path: PathBuf },
    #[error("cannot copy {path}: {cause}")]
    Copy { path: PathBuf, cause: io::Error },
    #[error(
        "{path}: its 16-bit levels reach only {peak}, so it would look black. Give --bits 10 or --bits 12, as the camera has, or --bits 16 if the picture is that dark"
    )]
    UnknownDepth { path: PathBuf, peak: u16 },
    #[error("{path}: its levels reach {peak}, which is more than {bits} bits can hold")]
    DepthExceeded { path: PathBuf, peak: u16, bits: u8 },
    #[error("{path}: {cause}")]
    Table { path: PathBuf, cause: crate::table::TableError },
    #[error("{path}: {cause}")]
    Example { path: PathBuf, cause: EnrolError },
    #[error(
        "{path} holds enrolled frames of {labels:?}, which would be lost. Write to another file, or start from that one; `train` does so with --keep-descriptor"
    )]
    WouldLoseEnrolled { path: PathBuf, labels: Vec<String> },
    #[error("{0}")]
    TooFewPictures(String),
    #[error("{0}")]
    Option(String),
    #[error("no model fits in {exceeded}: with these options the least is {least}")]
    NothingFits { exceeded: BudgetLimits, least: BudgetLimits },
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
    pub(crate) fn io(path: &Path) -> impl Fn(io::Error) -> Self {
        |cause| Self::Io { path: path.to_owned(), cause }
    }
}
