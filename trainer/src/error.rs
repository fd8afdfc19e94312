//! What can go wrong on the host.

use std::io;
use std::path::{Path, PathBuf};

use covarium_core::descriptor::ObservationError;
use covarium_core::enrol::EnrolError;
use covarium_core::limits::{MAX_CAMERA_SIDE, MAX_CLASSES, MAX_LABEL_BYTES};
use covarium_core::{FrameError, ModelError, SetupError};

use crate::Limits;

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
        "{path}: this format cannot be read; convert it to JPEG or PNG, for example with `magick mogrify -format jpg`"
    )]
    UnsupportedFormat { path: PathBuf },
    #[error("{path}: the picture is {width}x{height} and no side may exceed {MAX_CAMERA_SIDE}")]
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
    #[error("none of the classes in the folder, {found:?}, is one of the model's, {known:?}")]
    NoCommonClass { found: Vec<String>, known: Vec<String> },
    #[error("{path}: {cause}")]
    ModelFile { path: PathBuf, cause: ModelError },
    #[error("{path}: this is a picture, and will not be overwritten")]
    WouldOverwritePicture { path: PathBuf },
    #[error("{path}: this file is not {kind} that Covarium wrote, and will not be overwritten")]
    WouldOverwrite { path: PathBuf, kind: &'static str },
    #[error("{path}: cannot be read as a sensor's frame: {cause}")]
    Dump { path: PathBuf, cause: String },
    #[error("{path}: {cause}")]
    Table { path: PathBuf, cause: String },
    #[error("{path}: {cause}")]
    Example { path: PathBuf, cause: EnrolError },
    #[error(
        "{path} holds the enrolled classes {labels:?}, which a new model would lose. Add --keep-descriptor with that file, or write to another"
    )]
    WouldLoseEnrolled { path: PathBuf, labels: Vec<String> },
    #[error("{0}")]
    Option(String),
    #[error("no model fits in {exceeded}: with these options the least is {least}")]
    NothingFits { exceeded: Limits, least: Limits },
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
