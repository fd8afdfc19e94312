//! Every measured constant of the cost model. `cargo xtask refit --write` rewrites the values.
//!
//! Each estimate is a sum of these constants, each times a count that the formulas give. Cycles are
//! a best fit, with a value for each of [`Core::MEASURED`](super::Core::MEASURED): the M4, the M0,
//! the M55 and RV32. Stack and flash are rounded up, so that their sums are upper bounds.

use super::table::{Quantity, table};

table! {
    // Taking a row from the camera, and decoding it.
    SensorRow: Cycles per "sensor row" = 615.0, 271.0, 489.0, 291.0;
    Rgb565ToGrey: Cycles per "pixel" = 8.6, 18.0, 2.4, 22.0;
    Rgb888OrYuvToGrey: Cycles per "pixel" = 11.0, 18.0, 7.9, 16.6;
    Bgr888ToGrey: Cycles per "pixel" = 15.8, 19.8, 10.6, 14.0;
    Bgr888ToColour: Cycles per "pixel" = 11.4, 12.8, 7.2, 9.1;
    ShrunkBgr888ToColour: Cycles per "pixel of the model" = 11.9, 22.5, 8.1, 9.9;
    YuvToColour: Cycles per "pixel" = 29.5, 46.7, 21.7, 42.1;
    Develop8Bit: Cycles per "pixel" = 4.5, 3.5, 2.9, 4.4;
    Develop8BitTable: Cycles per "frame" = 45557.0, 90602.0, 35238.0, 33649.0;
    Develop16Bit: Cycles per "pixel" = 42.0, 97.5, 30.8, 45.6;
    DemosaicToGrey: Cycles per "pixel" = 31.8, 44.5, 26.5, 25.3;
    DemosaicToColour: Cycles per "pixel" = 24.9, 42.3, 19.4, 23.0;

    // Taking a decoded pixel's brightness.
    GreyBrightness: Cycles per "pixel of the model" = 1.2, 1.6, 1.8, 1.3;
    RgbBrightness: Cycles per "pixel of the model" = 6.2, 14.6, 6.5, 12.0;
    Rgb565Brightness: Cycles per "pixel of the model" = 4.1, 12.5, 0.0, 22.6;

    // Shrinking: rows are added to column sums, which are then averaged across.
    SumRow: Cycles per "row that is added" = 281.0, 1698.0, 293.0, 696.0;
    SumGrey: Cycles per "pixel that is added" = 3.2, 4.6, 1.4, 3.3;
    SumRgb: Cycles per "pixel that is added" = 10.5, 14.7, 8.1, 21.8;
    SumRgb565: Cycles per "pixel that is added" = 7.1, 49.2, 4.7, 26.5;
    SumYuv: Cycles per "pixel that is added" = 7.6, 19.2, 5.6, 17.7;
    AverageGreyPair: Cycles per "pair of column sums" = 14.4, 39.3, 11.2, 28.9;
    AverageColourPair: Cycles per "pair of column sums" = 18.6, 80.2, 16.6, 51.5;
    AverageColourPixel: Cycles per "pixel of the model" = 3.2, 8.5, 1.7, 6.6;

    // Binning.
    BinRow: Cycles per "row that is binned" = 121.0, 268.0, 71.3, 234.0;
    BinWord: Cycles per "pair of pixels that is binned" = 2.9, 7.6, 1.7, 15.5;
    BinMosaicPair: Cycles per "pair of a mosaic's pixels that is binned" = 5.3, 16.1, 3.7, 6.2;
    BinAddition: Cycles per "bin and row" = 5.4, 8.1, 4.0, 10.4;
    BinAverage: Cycles per "bin" = 24.8, 24.8, 20.2, 17.0;

    // Keeping the rows that the filters reach.
    HistoryRow: Cycles per "row that filters reach" = 821.0, 2165.0, 627.0, 1211.0;
    HistoryPixel: Cycles per "pixel of the padded frame" = 1.8, 1.5, 0.0, 2.1;

    // Features. A run is the samples of one row that fall in one block.
    InvariantSample: Cycles per "sample" = 316.0, 842.0, 33.2, 540.0;
    FineSample: Cycles per "sample" = 191.0, 638.0, 19.2, 382.0;
    OrientedSample: Cycles per "sample" = 225.0, 647.0, 28.5, 427.0;
    GradientSample: Cycles per "sample" = 119.0, 219.0, 123.0, 206.0;
    ColourSample: Cycles per "sample" = 54.0, 38.6, 37.9, 25.3;
    SpotSample: Cycles per "sample" = 182.0, 307.0, 45.3, 224.0;
    BoxFilterRun: Cycles per "run" = 1715.0, 1910.0, 1627.0, 1198.0;
    GradientRun: Cycles per "run" = 858.0, 1249.0, 560.0, 298.0;
    GaborColumnTap: Cycles per "tap and column" = 77.5, 51.2, 39.9, 101.0;
    GaborGroupTap: Cycles per "tap and group of columns" = 2919.0, 1162.0, 1526.0, 3244.0;
    GaborGroup: Cycles per "scale and group of columns" = 2647.0, 13571.0, 1915.0, 3007.0;

    // The map and the moments of a block of samples.
    Block: Cycles per "block" = 3001.0, 4229.0, 907.0, 2687.0;
    IdentityInput: Cycles per "block and input" = 1146.0, 6.6, 686.0, 0.0;
    NystromInput: Cycles per "block and input" = 2158.0, 4547.0, 1926.0, 2383.0;
    ProjectionLanePair: Cycles per "block and pair of lanes" = 655.0, 340.0, 153.0, 492.0;
    ProjectionProduct: Cycles per "block, pair of lanes and pair of inputs" = 125.0, 378.0, 39.2, 395.0;
    MomentTile: Cycles per "block and tile" = 271.0, 1583.0, 53.2, 1276.0;

    // From the moments to a matrix, and on to its coordinates. The matrix has n rows.
    CentreMoment: Cycles per "lane squared" = 80.3, 206.0, 57.7, 99.5;
    NystromBasisProduct: Cycles per "product" = 8.7, 255.0, 7.6, 135.0;
    WhitenCubic: Cycles per "n cubed" = 1.7, 28.3, 0.0, 35.1;
    WhitenSquare: Cycles per "n squared" = 167.0, 825.0, 87.5, 492.0;
    JacobiCubic: Cycles per "n cubed" = 38.5, 1363.0, 30.0, 724.0;
    JacobiSquare: Cycles per "n squared" = 558.0, 3231.0, 357.0, 1476.0;
    LogarithmCubic: Cycles per "n cubed" = 0.9, 2.2, 0.3, 2.1;
    LogarithmSquare: Cycles per "n squared" = 148.0, 813.0, 96.4, 1068.0;

    // The classifiers.
    TableRow: Cycles per "row of weights" = 271.0, 605.0, 100.0, 691.0;
    TableWeight: Cycles per "weight" = 3.6, 58.2, 1.2, 17.3;
    GridCell: Cycles per "cell" = 2678.0, 8562.0, 2467.0, 6659.0;
    GridCellClass: Cycles per "cell and class" = 298.0, 1257.0, 263.0, 1677.0;
    EnrolledByte: Cycles per "byte of enrolled classes" = 23.0, 97.8, 13.0, 60.1;
    GalleryScan: Cycles per "entry and scan" = 36.7, 76.4, 15.6, 9.5;
    AirmCubic: Cycles per "distance and n cubed" = 27.3, 505.0, 20.6, 614.0;
    AirmSquare: Cycles per "distance and n squared" = 822.0, 13799.0, 592.0, 3434.0;

    // Stack for loading a model and classifying.
    BaseStack: StackBytes per "build" = 1660.0;
    GaborStack: StackBytes per "build with `gabor`" = 1100.0;
    AirmStack: StackBytes per "build with `airm`" = 80.0;
    NystromStack: StackBytes per "build with `nystrom`" = 340.0;
    RawStack: StackBytes per "build with `raw`" = 20.0;
    ShrinkStack: StackBytes per "build with `shrink`" = 160.0;
    GridStack: StackBytes per "build with `grid`" = 480.0;
    EnrolmentStack: StackBytes per "build with `enrolment`" = 0.0;

    // Flash. The base includes the `fine` and `log-cholesky` parts.
    BaseFlash: FlashBytes per "build" = 23080.0;
    ColourFlash: FlashBytes per "build with `colour`" = 1320.0;
    InvariantFlash: FlashBytes per "build with `invariant`" = 520.0;
    OrientedFlash: FlashBytes per "build with `oriented`" = 60.0;
    GaborFlash: FlashBytes per "build with `gabor`" = 4040.0;
    PlainFlash: FlashBytes per "build with `plain`" = 1480.0;
    FourierFlash: FlashBytes per "build with `fourier`" = 1640.0;
    NystromFlash: FlashBytes per "build with `nystrom`" = 5000.0;
    WideFlash: FlashBytes per "build with `wide`" = 960.0;
    LogarithmFlash: FlashBytes per "build with `logarithm`" = 1720.0;
    AirmFlash: FlashBytes per "build with `airm`" = 3760.0;
    GridFlash: FlashBytes per "build with `grid`" = 2080.0;
    EnrolmentFlash: FlashBytes per "build with `enrolment`" = 2480.0;
    Rgb565Flash: FlashBytes per "build with `rgb565`" = 1520.0;
    Rgb888Flash: FlashBytes per "build with `rgb888`" = 940.0;
    YuvFlash: FlashBytes per "build with `yuv`" = 1200.0;
    GreyRawFlash: FlashBytes per "grey build with `raw`" = 3860.0;
    ColourRawFlash: FlashBytes per "colour build with `raw`" = 4840.0;
    GreyShrinkFlash: FlashBytes per "grey build with `shrink`" = 2280.0;
    ColourShrinkFlash: FlashBytes per "colour build with `shrink` but not `rgb565`" = 5440.0;
    Rgb565ShrinkFlash: FlashBytes per "colour build with `shrink` and `rgb565`" = 7620.0;
    TurnedFlash: FlashBytes per "build with `turned`" = 180.0;
}
