//! The fixed part of a model: enough to recognise it, check it and size its workspace.

use super::BodyOptions;
use crate::base::limits::{MAX_CLASSES, MAX_REFERENCES};
use crate::base::part::{Part, Parts};
use crate::base::size::Size;
use crate::base::slices::Slice;
use crate::classifier::{ClassifierKind, ClassifierShape};
use crate::descriptor::DescriptorShape;
use crate::features::{FeatureSet, View};
use crate::kernels::bytewise;
use crate::map::MapKind;
use crate::stored::{FORMAT_VERSION, ModelError, Piece, require_built};

const MAGIC: [u8; 4] = *b"COVA";
/// A table would take 1 KB of a firmware's flash, to speed up what it does once.
#[cfg(target_os = "none")]
pub(crate) type CrcTable = crc::NoTable;
#[cfg(not(target_os = "none"))]
pub(crate) type CrcTable = crc::Table<1>;
pub(crate) static CRC: crc::Crc<u32, CrcTable> =
    crc::Crc::<u32, CrcTable>::new(&crc::CRC_32_ISO_HDLC);
/// The offset of the checksum, which covers all that follows it: the length, the 16-bit fields and
/// the body.
const CRC_AT: usize = 4;
const LENGTH_AT: usize = 8;
const FIELDS_AT: usize = 12;
const FIELDS: usize = 16;
pub(super) const HEADER_BYTES: usize = FIELDS_AT + 2 * FIELDS;

/// A model's dimensions.
///
/// ```no_run
/// # use covarium_core::Header;
/// # fn run(flash: &[u8]) -> Result<(), Box<dyn core::error::Error>> {
/// let header = Header::parse(flash)?;
/// println!("{} classes in frames of {}", header.classifier.classes, header.view.size);
/// # Ok(()) }
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct Header {
    /// The frame and its features.
    pub view: View,
    /// The map and the matrix.
    pub descriptor: DescriptorShape,
    /// The classifier.
    pub classifier: ClassifierShape,
}

impl Header {
    /// Reads only the dimensions, which can be done at compile time.
    /// [`Model::load`](super::Model::load) checks the rest.
    pub const fn parse(model: &[u8]) -> Result<Self, ModelError> {
        let header = match recognise(model) {
            Ok(header) => header,
            Err(error) => return Err(error),
        };
        let mut fields = [0; FIELDS];
        let mut index = 0;
        while index < FIELDS {
            fields[index] = u16::from_le_bytes([
                header[FIELDS_AT + 2 * index],
                header[FIELDS_AT + 2 * index + 1],
            ]);
            index += 1;
        }
        let [
            version,
            width,
            height,
            columns,
            rows,
            colour,
            features,
            map,
            lanes,
            dim,
            keeps_mean,
            classifier,
            classes,
            references,
            grid_columns,
            grid_rows,
        ] = fields;
        if version > FORMAT_VERSION {
            return Err(ModelError::NewerVersion { version });
        }
        let features = features as usize;
        let map = map as usize;
        let classifier = classifier as usize;
        if version == 0
            || colour > 1
            || keeps_mean > 1
            || features >= FeatureSet::ALL.len()
            || map >= MapKind::ALL.len()
            || classifier >= ClassifierKind::ALL.len()
        {
            return Err(ModelError::Invalid(Piece::Header));
        }
        let view = View {
            size: Size::new(width, height),
            colour: colour == 1,
            features: FeatureSet::ALL[features],
            samples: Size::new(columns, rows),
            cells: Size::new(grid_columns, grid_rows),
        };
        let header = Self {
            view,
            descriptor: DescriptorShape {
                map: MapKind::ALL[map],
                inputs: view.feature_count(),
                lanes: lanes as usize,
                dim: dim as usize,
                keeps_mean: keeps_mean == 1,
            },
            classifier: ClassifierShape {
                kind: ClassifierKind::ALL[classifier],
                classes: classes as usize,
                references: references as usize,
            },
        };
        match header.check() {
            Ok(()) => Ok(header),
            Err(error) => Err(error),
        }
    }

    /// Checks every dimension against its [limit](crate::base::limits).
    pub const fn check(&self) -> Result<(), ModelError> {
        let ClassifierShape { classes, references, .. } = self.classifier;
        let piece = if !self.view.is_valid() {
            Piece::FrameSize
        } else if !self.descriptor.is_valid() || self.descriptor.inputs != self.view.feature_count()
        {
            Piece::MapSize
        } else if classes == 0 || classes > MAX_CLASSES {
            Piece::ClassCount
        } else if self.view.has_grid() && !matches!(self.classifier.kind, ClassifierKind::Cdl) {
            Piece::Grid
        } else if references == 0 || references > MAX_REFERENCES {
            Piece::ReferenceCount
        } else {
            return Ok(());
        };
        Err(ModelError::Invalid(piece))
    }

    /// The optional parts of the library that the dimensions call for.
    pub const fn parts(&self) -> Parts {
        let is_gallery = matches!(self.classifier.kind, ClassifierKind::AirmNearest);
        (self.descriptor.parts(self.view.samples_per_cell()).with(self.view.features.part()))
            .with_if(self.view.colour, Part::Colour)
            .with_if(self.view.has_grid(), Part::Grid)
            .with_if(is_gallery, Part::Airm)
    }

    /// Every optional part of the library that a model with this header and such a body needs.
    #[doc(hidden)]
    pub const fn all_parts(&self, body: BodyOptions) -> Parts {
        self.parts().union(body.parts(self.classifier.kind))
    }

    /// Whether the model was trained on one class, and so only tells that class from all else.
    pub const fn is_one_class(&self) -> bool {
        self.classifier.classes == 1
    }

    /// The 16-bit fields of a [checked](Self::check) header, in their stored order.
    pub(super) fn fields(&self, version: u16) -> [u16; FIELDS] {
        let Self { view, descriptor, classifier } = *self;
        [
            version,
            view.size.width,
            view.size.height,
            view.samples.width,
            view.samples.height,
            view.colour.into(),
            view.features as u16,
            descriptor.map as u16,
            descriptor.lanes as u16,
            descriptor.dim as u16,
            descriptor.keeps_mean.into(),
            classifier.kind as u16,
            classifier.classes as u16,
            classifier.references as u16,
            view.cells.width,
            view.cells.height,
        ]
    }

    /// Writes the header in front of the body that `model` already holds.
    pub(super) fn write(&self, version: u16, model: &mut [u8]) {
        let length = model.len() as u32;
        model[..CRC_AT].copy_from_slice(&MAGIC);
        model[LENGTH_AT..FIELDS_AT].copy_from_slice(&length.to_le_bytes());
        model[FIELDS_AT..HEADER_BYTES].copy_from_slice(bytemuck::cast_slice(&self.fields(version)));
        let checksum = checksum(model);
        model[CRC_AT..LENGTH_AT].copy_from_slice(&checksum.to_le_bytes());
    }
}

/// The checksum of a whole model.
fn checksum(model: &[u8]) -> u32 {
    CRC.checksum(model.part(LENGTH_AT..))
}

/// The header's bytes, if `bytes` start as a model does.
const fn recognise(bytes: &[u8]) -> Result<&[u8; HEADER_BYTES], ModelError> {
    match (bytes.first_chunk(), bytes.first_chunk()) {
        (Some(&MAGIC), Some(header)) => Ok(header),
        (Some(&MAGIC) | None, _) => {
            Err(ModelError::Truncated { needed: HEADER_BYTES, given: bytes.len() })
        }
        (Some([0xFF, 0xFF, 0xFF, 0xFF] | [0, 0, 0, 0]), _) => Err(ModelError::Erased),
        _ => Err(ModelError::NotAModel),
    }
}

/// The header and all the bytes of the model at the start of `region`, if its length and checksum
/// hold and this build has its parts. Length and checksum are checked before the version, so that a
/// damaged version number does not pass for a newer one.
#[inline(never)]
pub(super) fn find(region: &[u8]) -> Result<(Header, &[u8]), ModelError> {
    let header = recognise(region)?;
    let word = |at: usize| {
        u32::from_le_bytes([header[at], header[at + 1], header[at + 2], header[at + 3]])
    };
    let needed = word(LENGTH_AT) as usize;
    let model =
        region.get(..needed).ok_or(ModelError::Truncated { needed, given: region.len() })?;
    if needed >= HEADER_BYTES && checksum(model) == word(CRC_AT) {
        let header = Header::parse(model)?;
        require_built(header.parts())?;
        Ok((header, model))
    } else {
        Err(ModelError::Damaged)
    }
}

/// The checksum that a model states, once [`find`] has accepted the model.
#[inline(never)]
pub(super) fn stored_checksum(model: &[u8]) -> u32 {
    let bytes = model.part(CRC_AT..).first_chunk();
    bytes.map_or(0, |bytes| u32::from_le_bytes(bytewise::read(bytes)))
}

/// The format version that a model states, once [`find`] has accepted the model.
pub(super) fn stored_version(model: &[u8]) -> u16 {
    // `find` has refused any version that needs its high byte.
    model.at(FIELDS_AT).into()
}
