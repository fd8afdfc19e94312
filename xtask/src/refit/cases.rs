//! The models and cameras that are measured. Between them, they include every constant.

use covarium::{Embedding, Landmarks, Options, Scale};
use covarium_core::classifier::ClassifierKind::{AirmNearest, Cdl};
use covarium_core::features::FeatureSet::{self, *};
use covarium_core::map::MapKind::{self, *};
use covarium_core::pixels::{BayerPattern, YuvRange};
use covarium_core::{Camera, Orientation, PixelFormat, Size};

const BAYER_8: PixelFormat = PixelFormat::Bayer8(BayerPattern::Rggb);
const YUYV: PixelFormat = PixelFormat::Yuyv(YuvRange::Full);
/// One format for each way of decoding.
const FORMATS: [PixelFormat; 8] = [
    PixelFormat::Grey8,
    PixelFormat::Grey16Le { bits: 16 },
    PixelFormat::Rgb565Be,
    PixelFormat::Rgb888,
    PixelFormat::Bgr888,
    YUYV,
    BAYER_8,
    PixelFormat::Bayer16Le { pattern: BayerPattern::Rggb, bits: 16 },
];

/// A model to train, and the cameras to measure it with.
#[derive(Clone, Debug)]
pub struct Case {
    pub size: Size,
    pub colour: bool,
    pub classes: usize,
    /// The pictures of a further class that are enrolled after training.
    pub enrolled_pictures: usize,
    /// They leave nothing open, so that training is quick.
    pub options: Options,
    pub cameras: Vec<Camera>,
}

impl Case {
    /// A grey CDL model of 48x48 pixels and 256 samples, with a grey camera of its size.
    fn new(features: FeatureSet, map: MapKind, dim: usize) -> Self {
        let has_map = map != Identity;
        let options = Options {
            features: Some(features),
            samples: Some(Size::new(16, 16)),
            map: Some(map),
            dim: has_map.then_some(dim),
            bandwidth: has_map.then_some(1.2),
            landmark_choice: (map == Nystrom).then_some(Landmarks::Random),
            keep_mean: Some(map == Fourier),
            classifier: Some(Cdl),
            embedding: Some(Embedding::LogCholesky),
            scale: Some(Scale::Standard),
            regulariser: Some(if map == Nystrom { 6e-2 } else { 3e-3 }),
            fixed_lighting: true,
            augmented_images: Some(0),
            ..Options::default()
        };
        let size = Size::new(48, 48);
        let cameras = vec![Camera::new(PixelFormat::Grey8, size.width, size.height)];
        Self { size, colour: false, classes: 5, enrolled_pictures: 0, options, cameras }
    }

    /// The model whose build has the fewest optional parts.
    fn smallest() -> Self {
        Self::new(Fine, Fourier, 11)
    }

    fn with(mut self, change: impl FnOnce(&mut Options)) -> Self {
        change(&mut self.options);
        self
    }

    fn with_camera(self, format: PixelFormat, width: u16, height: u16) -> Self {
        Self { cameras: vec![Camera::new(format, width, height)], ..self }
    }

    /// The same model in colour, with an RGB565 camera of its size.
    fn in_colour(self) -> Self {
        let Size { width, height } = self.size;
        Self { colour: true, ..self }.with_camera(PixelFormat::Rgb565Be, width, height)
    }

    /// The same grey model and camera at another size.
    fn with_side(self, side: u16) -> Self {
        let resized = Self { size: Size::new(side, side), ..self };
        resized.with_camera(PixelFormat::Grey8, side, side)
    }

    fn with_samples(self, columns: u16, rows: u16) -> Self {
        self.with(|it| it.samples = Some(Size::new(columns, rows)))
    }

    fn with_logarithm(self) -> Self {
        self.with(|it| it.embedding = Some(Embedding::Log))
    }

    fn with_grid(self, side: u16) -> Self {
        self.with(|it| it.grid = Some(Size::new(side, side)))
    }

    fn with_gallery(mut self) -> Self {
        self.options.classifier = Some(AirmNearest);
        self.options.embedding = None;
        self
    }
}

/// Cases that each get a build with only the parts that they need, for its flash and stack. Most
/// add one part to the smallest build.
pub fn for_parts() -> Vec<Case> {
    let smallest = Case::smallest;
    let grey_camera = Camera::new(PixelFormat::Grey8, 48, 48);
    vec![
        smallest(),
        Case::new(Invariant, Fourier, 11),
        Case::new(Oriented, Fourier, 11),
        Case::new(Gradient, Identity, 0),
        Case::new(Fine, Identity, 0),
        Case::new(Fine, Nystrom, 11),
        smallest().with_samples(48, 48),
        smallest().with_logarithm(),
        smallest().with_gallery(),
        smallest().with_grid(2),
        Case { enrolled_pictures: 3, ..smallest() },
        Case { cameras: vec![grey_camera.with_orientation(Orientation::Rotate90)], ..smallest() },
        smallest().with_camera(PixelFormat::Grey8, 160, 120),
        smallest().with_camera(PixelFormat::Rgb565Be, 48, 48),
        smallest().with_camera(BAYER_8, 48, 48),
        Case::new(FineSpots, Fourier, 11).in_colour(),
        smallest().in_colour().with_camera(PixelFormat::Rgb565Be, 160, 120),
        smallest().in_colour().with_camera(PixelFormat::Rgb888, 48, 48),
        smallest().in_colour().with_camera(YUYV, 48, 48),
        smallest().in_colour().with_camera(YUYV, 160, 120),
        smallest().in_colour().with_camera(BAYER_8, 48, 48),
        smallest().with_camera(PixelFormat::Rgb888, 48, 48),
        smallest().with_camera(YUYV, 48, 48),
        // Parts can take more together than apart.
        Case::new(InvariantSpots, Fourier, 11).in_colour(),
        Case::new(OrientedSpots, Fourier, 11).in_colour(),
        Case::new(InvariantSpots, Fourier, 11).in_colour().with_grid(2),
        Case { enrolled_pictures: 3, ..Case::new(InvariantSpots, Fourier, 11).in_colour() },
        smallest().with_camera(YUYV, 160, 120),
        smallest().in_colour().with_camera(PixelFormat::Bgr888, 160, 120),
        smallest().in_colour().with_camera(BAYER_8, 160, 120),
        Case::new(Gabor5, Fourier, 11).in_colour().with_logarithm(),
    ]
}

/// Cases that share one build of the whole library, for their cycles.
pub fn for_cycles() -> Vec<Case> {
    let mut cases = Vec::new();
    // Decoding and shrinking, with few samples so that the pixels take most of the cycles.
    for (side, cameras) in [(32, &[(32, 32), (160, 120)][..]), (96, &[(96, 96), (192, 144)])] {
        let grey = Case::new(Fine, Fourier, 7).with_side(side).with_samples(8, 8);
        for case in [grey.clone(), grey.in_colour()] {
            let formats = FORMATS.into_iter().filter(|it| it.has_colour() || !case.colour);
            let of_format = |format| {
                cameras.iter().map(move |&(width, height)| Camera::new(format, width, height))
            };
            cases.push(Case { cameras: formats.flat_map(of_format).collect(), ..case });
        }
    }
    // Binning by 2 and by 4.
    let binned = Case::new(FineSpots, Fourier, 7).with_side(40).with_samples(8, 8).in_colour();
    let formats = [PixelFormat::Rgb565Be, YUYV, BAYER_8].into_iter();
    let cameras = formats.flat_map(|it| [80, 160].map(|side| Camera::new(it, side, side)));
    cases.push(Case { cameras: cameras.collect(), ..binned });
    // Long rows, which tell a row's cost from its pixels'.
    let wide = Case::new(FineSpots, Fourier, 7).with_side(160).with_samples(4, 32);
    cases.extend([wide.clone().in_colour(), wide]);
    // Features, in short rows and in long ones.
    for features in FeatureSet::ALL {
        let case = Case::new(features, Fourier, 7);
        cases.push(case.clone().with_samples(3, 24));
        cases.push(case.clone().with_side(96).with_samples(64, 6));
        cases.push(case.with_samples(32, 16).in_colour());
    }
    // Maps and moments, which take most of the cycles if there are many samples.
    for features in [Fine, Oriented, Gradient] {
        cases.push(Case::new(features, Identity, 0).with_samples(32, 32));
        for (map, dim) in [(Fourier, 23), (Fourier, 55), (Nystrom, 9), (Nystrom, 23)] {
            cases.push(Case::new(features, map, dim).with_samples(32, 24));
        }
    }
    // Matrices and classifiers, which take most of the cycles if there are few.
    for (dim, classes) in [(7, 15), (15, 2), (23, 15), (39, 5)] {
        let few_samples = |map| Case { classes, ..Case::new(Fine, map, dim).with_samples(16, 8) };
        let case = few_samples(Fourier);
        cases.extend([
            few_samples(Nystrom),
            case.clone().with(|it| it.keep_mean = Some(false)),
            case.clone().with_logarithm(),
            case.clone().with_gallery(),
            case.clone().with_samples(32, 32).with_grid(4),
            Case { enrolled_pictures: 12, ..case.clone() },
            case,
        ]);
    }
    cases
}

/// Models like those of the presets, whose estimates matter most. Each gets a build of its own.
pub fn like_presets() -> Vec<Case> {
    let mut cases = Vec::new();
    for features in [FineSpots, InvariantSpots, OrientedSpots] {
        let of_size = |(side, dim, columns, rows)| {
            let case =
                Case::new(features, Fourier, dim).with_side(side).with_samples(columns, rows);
            Case { classes: 10, ..case }
        };
        let grey =
            [(96, 15, 32, 7), (96, 19, 32, 16), (48, 15, 18, 18), (64, 55, 44, 44)].map(of_size);
        cases.extend(grey.clone().into_iter().chain(grey.map(Case::in_colour)));
    }
    cases
}
