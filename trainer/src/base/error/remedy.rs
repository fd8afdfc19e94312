//! What a user can set to deal with an error or a note.

/// A change of settings that would help. Each program words it in terms of its own controls.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Remedy {
    /// If the files are a sensor's dumps, name the camera.
    ReadAsDumps,
    /// Name no camera, as the files are pictures.
    ReadAsPictures,
    /// Say that the dump holds several frames, or name the format of its one frame.
    SettleFrameCount,
    /// Say how many bits the 16-bit files use.
    GiveBits,
    /// Give a class's pictures as ones that should be unknown.
    GiveAsUnknown,
    /// Train with a smaller frame.
    SmallerSize,
    /// Train with a larger frame.
    LargerSize,
    /// Cross-validate with at most this many folds.
    FewerFolds(usize),
    /// Retrain with the old model's descriptor, which carries its enrolled classes over.
    KeepDescriptor,
    /// Forget the enrolled class.
    Forget,
    /// Give limits on cycles, RAM or flash, which hold for any job.
    GiveLimits,
}
