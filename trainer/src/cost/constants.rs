//! Every measured constant of the cost model. `cargo xtask refit --write` rewrites the values.
//!
//! Each estimate is a sum of these constants, each times a count that the formulas give. Cycles are
//! a best fit. Stack and flash are rounded up, so that their sums are upper bounds.

use super::table::{Quantity, table};

table! {
    // Taking a row from the camera, and decoding it.
    SensorRow: Cycles per "sensor row" = 290.0;
    Rgb565ToGrey: Cycles per "pixel" = 7.5;
    Rgb888OrYuvToGrey: Cycles per "pixel" = 10.0;
    Bgr888ToGrey: Cycles per "pixel" = 15.0;
    Bgr888ToColour: Cycles per "pixel" = 12.0;
    ShrunkBgr888ToColour: Cycles per "pixel of the model" = 9.0;
    YuvToColour: Cycles per "pixel" = 28.0;
    Develop8Bit: Cycles per "pixel" = 6.0;
    Develop8BitTable: Cycles per "frame" = 33000.0;
    Develop16Bit: Cycles per "pixel" = 41.0;
    DemosaicToGrey: Cycles per "pixel" = 33.0;
    DemosaicToColour: Cycles per "pixel" = 22.0;

    // Taking a decoded pixel's brightness.
    GreyBrightness: Cycles per "pixel of the model" = 1.5;
    RgbBrightness: Cycles per "pixel of the model" = 9.7;
    Rgb565Brightness: Cycles per "pixel of the model" = 7.5;

    // Shrinking: rows are added to column sums, which are then averaged across.
    SumRow: Cycles per "row that is added" = 780.0;
    SumGrey: Cycles per "pixel that is added" = 3.5;
    SumRgb: Cycles per "pixel that is added" = 10.5;
    SumRgb565: Cycles per "pixel that is added" = 7.0;
    SumYuv: Cycles per "pixel that is added" = 9.6;
    AverageGreyPair: Cycles per "pair of column sums" = 8.6;
    AverageColourPair: Cycles per "pair of column sums" = 13.5;
    AverageColourPixel: Cycles per "pixel of the model" = 3.0;

    // Keeping the rows that the filters reach.
    HistoryRow: Cycles per "row of the model" = 940.0;
    HistoryPixel: Cycles per "pixel of the padded frame" = 5.0;

    // Features. A run is the samples of one row that fall in one block.
    InvariantSample: Cycles per "sample" = 372.0;
    FineSample: Cycles per "sample" = 242.0;
    OrientedSample: Cycles per "sample" = 389.0;
    GradientSample: Cycles per "sample" = 140.0;
    ColourSample: Cycles per "sample" = 46.0;
    BoxFilterRun: Cycles per "run" = 1600.0;
    GradientRun: Cycles per "run" = 720.0;
    GaborColumnTap: Cycles per "tap and column" = 191.0;
    GaborGroupTap: Cycles per "tap and group of columns" = 590.0;
    GaborGroup: Cycles per "scale and group of columns" = 8650.0;

    // The map and the moments of a block of samples.
    Block: Cycles per "block" = 2560.0;
    IdentityInput: Cycles per "block and input" = 1040.0;
    NystromInput: Cycles per "block and input" = 1850.0;
    ProjectionLanePair: Cycles per "block and pair of lanes" = 420.0;
    ProjectionProduct: Cycles per "block, pair of lanes and pair of inputs" = 128.0;
    MomentTile: Cycles per "block and tile" = 291.0;

    // From the moments to a matrix, and on to its coordinates. The matrix has n rows.
    CentreMoment: Cycles per "lane squared" = 94.0;
    NystromBasisProduct: Cycles per "product" = 10.3;
    WhitenCubic: Cycles per "n cubed" = 1.8;
    WhitenSquare: Cycles per "n squared" = 176.0;
    JacobiCubic: Cycles per "n cubed" = 36.3;
    JacobiSquare: Cycles per "n squared" = 558.0;
    LogarithmCubic: Cycles per "n cubed" = 0.9;
    LogarithmSquare: Cycles per "n squared" = 176.0;

    // The classifiers.
    TableRow: Cycles per "row of weights" = 190.0;
    TableWeight: Cycles per "weight" = 2.9;
    GridCell: Cycles per "cell" = 5000.0;
    GridCellClass: Cycles per "cell and class" = 900.0;
    EnrolledByte: Cycles per "byte of enrolled classes" = 14.0;
    GalleryScan: Cycles per "entry and scan" = 56.0;
    AirmCubic: Cycles per "distance and n cubed" = 12.1;
    AirmSquare: Cycles per "distance and n squared" = 1029.0;

    // Stack for loading a model and classifying.
    BaseStack: StackBytes per "build" = 2000.0;
    GaborStack: StackBytes per "build with `gabor`" = 1300.0;
    GridStack: StackBytes per "build with `grid`" = 300.0;
    EnrolmentStack: StackBytes per "build with `enrolment`" = 300.0;

    // Flash. The base includes the `fine` and `log-cholesky` parts.
    BaseFlash: FlashBytes per "build" = 24950.0;
    ColourFlash: FlashBytes per "build with `colour`" = 750.0;
    InvariantFlash: FlashBytes per "build with `invariant`" = 500.0;
    OrientedFlash: FlashBytes per "build with `oriented`" = 100.0;
    GaborFlash: FlashBytes per "build with `gabor`" = 3600.0;
    PlainFlash: FlashBytes per "build with `plain`" = 1400.0;
    FourierFlash: FlashBytes per "build with `fourier`" = 1550.0;
    NystromFlash: FlashBytes per "build with `nystrom`" = 4800.0;
    WideFlash: FlashBytes per "build with `wide`" = 900.0;
    LogarithmFlash: FlashBytes per "build with `logarithm`" = 1800.0;
    AirmFlash: FlashBytes per "build with `airm`" = 3600.0;
    GridFlash: FlashBytes per "build with `grid`" = 1950.0;
    EnrolmentFlash: FlashBytes per "build with `enrolment`" = 2350.0;
    Rgb565Flash: FlashBytes per "build with `rgb565`" = 1600.0;
    Rgb888Flash: FlashBytes per "build with `rgb888`" = 1250.0;
    YuvFlash: FlashBytes per "build with `yuv`" = 1550.0;
    GreyRawFlash: FlashBytes per "grey build with `raw`" = 3700.0;
    ColourRawFlash: FlashBytes per "colour build with `raw`" = 4800.0;
    GreyShrinkFlash: FlashBytes per "grey build with `shrink`" = 2250.0;
    ColourShrinkFlash: FlashBytes per "colour build with `shrink` but not `rgb565`" = 3500.0;
    Rgb565ShrinkFlash: FlashBytes per "colour build with `shrink` and `rgb565`" = 5300.0;
    TurnedFlash: FlashBytes per "build with `turned`" = 300.0;
}
