//! A model's whole cost with a camera.

use covarium_core::model::BodyOptions;
use covarium_core::{Camera, Model, Part, Parts, PixelFormat, View, workspace_size};

use super::constants::{Constant, Constants};
use super::dimensions::Dimensions;
use super::processor::Core;
use super::table::Quantity;
use super::work::Work;
use super::{classifier, descriptor, memory};
use crate::base::error::Error;
use crate::describe::settings::Embedding;

/// The most bytes that a model's header, and its body's lengths and single numbers, can take.
const FIXED_MODEL_BYTES: usize = 160;

/// What a model needs with a camera.
#[derive(Clone, Debug, serde::Serialize)]
pub struct Cost {
    /// Estimated cycles from the camera's bytes to the label. For a gallery, of a typical frame.
    pub cycles: u64,
    /// For a gallery, the cycles of the slowest held-out training frame. Otherwise `cycles`.
    pub worst_cycles: u64,
    /// For a gallery, the cycles of a frame so unusual that every entry has to be tried.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub exhaustive_cycles: Option<u64>,
    /// The exact size of the workspace that the pipeline must be given.
    pub workspace_bytes: usize,
    /// The workspace and the stack.
    pub ram_bytes: usize,
    /// The model's file.
    pub model_bytes: usize,
    /// The model and the library's code and tables.
    pub flash_bytes: usize,
    /// The Cargo features of `covarium-core` that must be on.
    pub cargo_features: Vec<&'static str>,
}

impl Cost {
    /// The cost of a finished model on a Cortex-M4F. Fails if the camera does not suit it.
    pub fn new(model: &Model, camera: &Camera) -> Result<Self, Error> {
        Self::on(Core::M4, model, camera)
    }

    /// The same with another core's cycles. Stack and flash are still the Cortex-M4F's.
    pub fn on(core: Core, model: &Model, camera: &Camera) -> Result<Self, Error> {
        Self::with_model_bytes(core, &Dimensions::of(model), camera, model.stored_len())
    }

    /// The cost of a model that is not fitted yet. Its file may come out a little smaller.
    pub fn planned(dimensions: &Dimensions, camera: &Camera) -> Result<Self, Error> {
        Self::with_model_bytes(Core::M4, dimensions, camera, dimensions.model_bytes())
    }

    fn with_model_bytes(
        core: Core,
        dimensions: &Dimensions,
        camera: &Camera,
        model_bytes: usize,
    ) -> Result<Self, Error> {
        let constants = &Constants::of(core);
        let workspace_bytes = workspace_size(&dimensions.header, camera)?;
        let work = Work::new(dimensions, camera, constants)?;
        let parts = parts_of_build(dimensions, camera, &work);
        let cycles_with = |distances: f64| work.total(distances) as u64;
        Ok(Self {
            cycles: cycles_with(dimensions.effort.mean.into()),
            worst_cycles: cycles_with(dimensions.effort.most.into()),
            exhaustive_cycles: classifier::exhaustive_distances(dimensions).map(cycles_with),
            workspace_bytes,
            ram_bytes: workspace_bytes + memory::stack_bytes(parts, constants) as usize,
            model_bytes,
            flash_bytes: model_bytes + memory::flash_bytes(parts, constants) as usize,
            cargo_features: parts.iter().map(Part::feature).collect(),
        })
    }
}

impl Dimensions {
    /// The optional parts of the library that the model needs.
    pub fn parts(&self) -> Parts {
        self.header.all_parts(BodyOptions {
            uses_logarithm: self.embedding == Embedding::Log,
            has_enrolled: self.enrolled_bytes > 0,
        })
    }

    /// The most bytes that the model's file can have.
    pub fn model_bytes(&self) -> usize {
        FIXED_MODEL_BYTES
            + self.label_bytes
            + self.enrolled_bytes
            + descriptor::map_bytes(&self.header.descriptor)
            + classifier::bytes(self)
    }
}

impl Constant {
    /// How many times a model with this camera pays the constant, for fitting the constants to
    /// measurements. Cycles are counted for a typical frame.
    pub fn count(self, dimensions: &Dimensions, camera: &Camera) -> Result<f64, Error> {
        // The formulas are linear in the constants, so this isolates one term.
        let constants = &Constants::only(self);
        let work = Work::new(dimensions, camera, constants)?;
        let parts = parts_of_build(dimensions, camera, &work);
        Ok(match self.quantity() {
            Quantity::Cycles => work.total(dimensions.effort.mean.into()),
            Quantity::StackBytes => memory::stack_bytes(parts, constants),
            Quantity::FlashBytes => memory::flash_bytes(parts, constants),
        })
    }
}

/// The optional parts of the library that the model and the camera need together.
fn parts_of_build(dimensions: &Dimensions, camera: &Camera, work: &Work) -> Parts {
    dimensions.parts().union(camera.parts()).with_if(work.shrinks, Part::Shrink)
}

/// The camera for which costs are given unless one is named. It has the model's size, and delivers
/// RGB565 to a colour model and grey to a grey one.
pub const fn usual_camera(view: &View) -> Camera {
    let format = if view.colour { PixelFormat::Rgb565Be } else { PixelFormat::Grey8 };
    Camera::new(format, view.size.width, view.size.height)
}

#[cfg(test)]
mod tests {
    use covarium_core::classifier::{ClassifierKind, ClassifierShape, Effort};
    use covarium_core::descriptor::DescriptorShape;
    use covarium_core::features::FeatureSet;
    use covarium_core::map::MapKind;
    use covarium_core::{Header, Orientation, Size};

    use super::*;

    /// Models that differ in every setting that a formula reads.
    fn models() -> impl Iterator<Item = Dimensions> {
        const SETS: usize = FeatureSet::ALL.len();
        (0..12 * SETS).map(|index| {
            let kind = ClassifierKind::ALL[index / (6 * SETS)];
            let has_grid = kind == ClassifierKind::Cdl && index % 5 == 0;
            let view = View {
                features: FeatureSet::ALL[index % SETS],
                cells: if has_grid { Size::new(2, 2) } else { Size::ONE },
                ..View::whole(Size::new(48, 48), (index / SETS).is_multiple_of(2))
            };
            let map = MapKind::ALL[index / (2 * SETS) % 3];
            let inputs = view.feature_count();
            let dim = if map == MapKind::Identity { inputs } else { 11 };
            let keeps_mean = index % 7 < 4;
            Dimensions {
                header: Header {
                    view,
                    descriptor: DescriptorShape { map, inputs, lanes: dim, dim, keeps_mean },
                    classifier: ClassifierShape { kind, classes: 3, references: 9 },
                },
                embedding: [Embedding::Log, Embedding::LogCholesky][index % 2],
                directions: 12,
                rejectors: index % 5,
                effort: Effort { mean: 2.5, most: 4 },
                label_bytes: 6,
                enrolled_bytes: index % 3 * 100,
            }
        })
    }

    #[test]
    fn every_estimate_is_a_sum_of_counted_constants_and_every_constant_is_used() {
        let mut unused = Constant::ALL.to_vec();
        let same_size = PixelFormat::ALL.map(|format| Camera::new(format, 48, 48));
        let binned = PixelFormat::ALL.map(|format| Camera::new(format, 96, 96));
        let larger = PixelFormat::ALL
            .map(|format| Camera::new(format, 160, 120).with_orientation(Orientation::Mirror));
        for dimensions in models() {
            for camera in same_size.iter().chain(&binned).chain(&larger) {
                let Ok(cost) = Cost::planned(&dimensions, camera) else { continue };
                let count = |constant: Constant| constant.count(&dimensions, camera).unwrap();
                let sum_of = |quantity| -> f64 {
                    let terms = Constant::ALL.iter().filter(|it| it.quantity() == quantity);
                    terms.map(|&constant| count(constant) * constant.values()[0]).sum()
                };
                assert!((sum_of(Quantity::Cycles) - cost.cycles as f64).abs() < 1.01);
                let stack_bytes = cost.ram_bytes - cost.workspace_bytes;
                assert_eq!(sum_of(Quantity::StackBytes), stack_bytes as f64);
                let library_bytes = cost.flash_bytes - cost.model_bytes;
                assert_eq!(sum_of(Quantity::FlashBytes), library_bytes as f64);
                unused.retain(|&constant| count(constant) == 0.0);
            }
        }
        assert_eq!(unused, []);
    }
}
