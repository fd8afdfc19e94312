//! Everything in the cost model that depends on the kind of classifier. A new kind needs an arm in
//! each `match` of this file, and nothing elsewhere in the folder but its constants.

use covarium_core::classifier::{Classifier, ClassifierKind, Coordinates, Effort};
use covarium_core::{Model, spd};

use super::constants::Constant::{self, *};
use super::constants::Constants;
use super::descriptor::matrix_cycles;
use super::dimensions::Dimensions;
use crate::describe::settings::Embedding;

/// The cycles that follow a cell's last sample.
pub(super) struct AnswerCycles {
    /// From the moments to the answer, apart from AIRM distances.
    pub per_cell: f64,
    pub per_distance: f64,
}

impl Dimensions {
    /// The dimensions of a finished model.
    pub fn of(model: &Model) -> Self {
        let common = Self {
            header: *model.header(),
            embedding: Embedding::Log,
            directions: 0,
            rejectors: 0,
            effort: Effort::default(),
            label_bytes: model.body().labels.len(),
            enrolled_bytes: model.body().enrolled.stored_len(),
        };
        match model.body().classifier {
            Classifier::Cdl(cdl) => {
                let embedding = match cdl.coordinates {
                    Coordinates::Logarithm => Embedding::Log,
                    Coordinates::LogCholesky { .. } => Embedding::LogCholesky,
                };
                let rejectors = cdl.rejectors.into();
                Self { embedding, directions: cdl.directions.rows(), rejectors, ..common }
            }
            Classifier::AirmNearest(gallery) => Self { effort: gallery.effort, ..common },
        }
    }
}

/// The AIRM distances of a search that tries every entry, if the classifier searches.
pub(super) fn exhaustive_distances(dimensions: &Dimensions) -> Option<f64> {
    let shape = dimensions.header.classifier;
    match shape.kind {
        ClassifierKind::Cdl => None,
        ClassifierKind::AirmNearest => Some(shape.references as f64),
    }
}

/// The rows of a CDL classifier's weights: one for each class, one for each direction of the
/// signature, one that detects noise, and the rejectors.
fn cdl_rows(dimensions: &Dimensions) -> usize {
    dimensions.header.classifier.classes + dimensions.directions + 1 + dimensions.rejectors
}

/// The most bytes that the classifier takes in a model's file.
pub(super) fn bytes(dimensions: &Dimensions) -> usize {
    let shape = dimensions.header.classifier;
    let coordinates = spd::triangle_len(dimensions.header.descriptor.order());
    // A weight takes one byte, and each row also has two floats.
    let table = |rows: usize, columns: usize| rows * (columns + 8);
    let whitener = 4 * coordinates;
    match shape.kind {
        ClassifierKind::Cdl => {
            let whitener = if dimensions.embedding == Embedding::Log { 0 } else { whitener };
            let centre = 2 * coordinates;
            let prototypes = table(shape.references, dimensions.directions);
            whitener + centre + table(cdl_rows(dimensions), coordinates) + prototypes
        }
        ClassifierKind::AirmNearest => {
            let entries = shape.references * (2 * coordinates + 9);
            whitener + table(shape.references, coordinates) + entries
        }
    }
}

pub(super) fn cycles(dimensions: &Dimensions, constants: &Constants) -> AnswerCycles {
    let header = &dimensions.header;
    let shape = header.classifier;
    let order = header.descriptor.order() as f64;
    let coordinates = spd::triangle_len(header.descriptor.order());
    let polynomial = |cubic: Constant, square: Constant| {
        (constants[cubic] * order + constants[square]) * order * order
    };
    let table = |rows: usize, columns: usize| {
        rows as f64 * (constants[TableRow] + constants[TableWeight] * columns as f64)
    };
    let matrix = matrix_cycles(&header.descriptor, constants);
    let whitening = polynomial(WhitenCubic, WhitenSquare);
    let jacobi = polynomial(JacobiCubic, JacobiSquare);
    match shape.kind {
        ClassifierKind::Cdl => {
            let embedding = match dimensions.embedding {
                Embedding::Log => polynomial(LogarithmCubic, LogarithmSquare) + jacobi,
                Embedding::LogCholesky => whitening,
            };
            let pooling = if header.view.has_grid() {
                constants[GridCell] + constants[GridCellClass] * shape.classes as f64
            } else {
                0.0
            };
            let scoring = pooling
                + table(cdl_rows(dimensions), coordinates)
                + table(shape.references, dimensions.directions);
            let enrolled = constants[EnrolledByte] * dimensions.enrolled_bytes as f64;
            AnswerCycles { per_cell: matrix + embedding + scoring + enrolled, per_distance: 0.0 }
        }
        ClassifierKind::AirmNearest => {
            let scan = constants[GalleryScan] * shape.references as f64;
            AnswerCycles {
                per_cell: matrix + whitening + jacobi + table(shape.references, coordinates) + scan,
                per_distance: polynomial(AirmCubic, AirmSquare) + scan,
            }
        }
    }
}
