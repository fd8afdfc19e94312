//! The stored model: a fixed [`Header`], and then a body in postcard's format that is read in
//! place.
//!
//! A [`Model`] exists only once every size and range in it has been checked. After that no frame
//! can panic, overflow, loop without bound or give NaN. `docs/model-format.md` specifies the bytes.
//!
//! The `body` holds each stage's numbers, and any `enrolled` classes. The `fingerprint` says under
//! which other models those classes are valid.

mod body;
mod enrolled;
mod fingerprint;
mod header;

pub use crate::stored::{Array, FORMAT_VERSION, ModelError, Piece};
pub use enrolled::{Enrolled, EnrolledClass, FRAME_BYTES};
pub use header::Header;

// Only a trainer needs these.
#[doc(hidden)]
pub use crate::classifier::Pooling;
#[doc(hidden)]
pub use body::{Body, BodyOptions, LABEL_END};

pub(crate) use enrolled::RECORD_BYTES;
pub(crate) use header::CRC;

use crate::base::part::Parts;
use crate::base::slices::Slice;
use crate::features::View;
use crate::stored::{require, require_built};
use header::HEADER_BYTES;

/// A checked model, borrowing its bytes.
///
/// ```no_run
/// # use covarium_core::Model;
/// # fn run(flash: &[u8]) -> Result<(), Box<dyn core::error::Error>> {
/// let model = Model::load(flash)?;
/// for (class, label) in model.labels().enumerate() {
///     println!("class {class} is {label}");
/// }
/// # Ok(()) }
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Model<'a> {
    header: Header,
    body: Body<'a>,
    /// The checksum of the stored model, by which a prediction names the model that made it.
    checksum: u32,
}

impl<'a> Model<'a> {
    /// Checks the model at the start of `region`, which may have any alignment and go on past the
    /// model's end, as a flash partition does.
    // Inlined, so that the parsed body shares the caller's stack with what comes after loading.
    #[inline(always)]
    pub fn load(region: &'a [u8]) -> Result<Self, ModelError> {
        let (header, bytes) = header::find(region)?;
        let body = body::parse(bytes.part(HEADER_BYTES..), header::stored_version(bytes));
        Self::from_stored(&header, body.as_ref(), bytes)
    }

    /// Checks a body against the header that was stored with it, in `bytes`.
    #[inline(never)]
    fn from_stored(
        header: &Header,
        body: Option<&Body<'a>>,
        bytes: &[u8],
    ) -> Result<Self, ModelError> {
        let body = body.ok_or(ModelError::Invalid(Piece::Body))?;
        require(body.shapes() == (header.descriptor, header.classifier), Piece::Header)?;
        require(header::stored_version(bytes) == format_version(header, body), Piece::Header)?;
        body.check(header)?;
        Ok(Self { header: *header, body: *body, checksum: header::stored_checksum(bytes) })
    }

    /// Checks a model that a trainer has put together.
    #[doc(hidden)]
    pub fn new(view: View, body: Body<'a>) -> Result<Self, ModelError> {
        let model = Self::without_checksum(view, body)?;
        Ok(Self { checksum: model.compute_checksum(), ..model })
    }

    /// [`new`](Self::new) in less time and code, for a model that cannot enrol. Only enrolment
    /// needs the checksum.
    pub(crate) fn without_checksum(view: View, body: Body<'a>) -> Result<Self, ModelError> {
        let (descriptor, classifier) = body.shapes();
        let header = Header { view, descriptor, classifier };
        header.check()?;
        require_built(header.parts())?;
        body.check(&header)?;
        Ok(Self { header, body, checksum: 0 })
    }

    /// The model's dimensions.
    pub const fn header(&self) -> &Header {
        &self.header
    }

    /// The oldest format that can hold the model, which is the one that it is written in.
    pub fn format_version(&self) -> u16 {
        format_version(&self.header, &self.body)
    }

    /// The model's contents.
    #[doc(hidden)]
    pub const fn body(&self) -> &Body<'a> {
        &self.body
    }

    pub(crate) const fn checksum(&self) -> u32 {
        self.checksum
    }

    /// Every optional part of the library that the model needs.
    ///
    /// ```no_run
    /// # use covarium_core::Model;
    /// # fn run(model: Model) -> Result<(), Box<dyn core::error::Error>> {
    /// for part in model.parts().iter() {
    ///     println!("needs the Cargo feature {}", part.feature());
    /// }
    /// # Ok(()) }
    /// ```
    pub fn parts(&self) -> Parts {
        self.header.all_parts(self.body.options())
    }

    /// The classes' names, in the order of their numbers: those that were trained, then any that
    /// were enrolled.
    pub fn labels(&self) -> impl Iterator<Item = &'a str> + use<'a> {
        let trained = self.body.labels();
        let enrolled = self.body.enrolled.classes().map(|class| class.label);
        trained
            .clone()
            .chain(enrolled.filter(move |&label| trained.clone().all(|own| own != label)))
    }

    /// The number of bytes that [`store`](Self::store) writes.
    pub fn stored_len(&self) -> usize {
        HEADER_BYTES
            + postcard::serialize_with_flavor(
                &self.body.stored(self.format_version()),
                postcard::ser_flavors::Size::default(),
            )
            .unwrap_or(0)
    }

    /// Writes the model to the start of `region`.
    ///
    /// ```no_run
    /// # use covarium_core::normal::NormalLearner;
    /// # fn run(learner: NormalLearner, buffer: &mut [u8]) -> Result<(), Box<dyn core::error::Error>> {
    /// let model = learner.model()?;
    /// model.store(buffer)?;
    /// let for_flash = &buffer[..model.stored_len()];
    /// # Ok(()) }
    /// ```
    pub fn store(&self, region: &mut [u8]) -> Result<(), ModelError> {
        let needed = self.stored_len();
        let given = region.len();
        require(u32::try_from(needed).is_ok(), Piece::Length)?;
        let too_short = ModelError::Truncated { needed, given };
        let bytes = region.get_mut(..needed).ok_or(too_short)?;
        postcard::to_slice(&self.body.stored(self.format_version()), &mut bytes[HEADER_BYTES..])
            .map_err(|_| too_short)?;
        self.header.write(self.format_version(), bytes);
        Ok(())
    }
}

fn format_version(header: &Header, body: &Body) -> u16 {
    if body.rejectors() > 0 || header.view.features.has_spots() { 2 } else { 1 }
}
