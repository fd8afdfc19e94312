//! Choosing the size of the model's frame from the pictures.

use covarium_core::limits::{MAX_SIDE, MIN_SIDE};
use covarium_core::pixels::{FrameShape, Framer};
use covarium_core::{Camera, Size};

use super::framing::upright_size;

const MAX_AREA: f32 = 96.0 * 96.0;
/// Binning halves a large camera's cost, which is worth a frame of this share of the usual height.
const MIN_BINNED_SHARE: f32 = 0.6;

/// The pictures' median aspect ratio, so that little is cut off, at a size that the camera and
/// nine pictures in ten can give. Pictures under half the usual size are stray thumbnails, and are
/// not counted.
///
/// If the model `may_bin`, the frame is made a little smaller where the camera can then be binned.
pub fn usual_size(sizes: &[Size], camera: Option<Camera>, may_bin: bool) -> Size {
    let sorted = |measure: &dyn Fn(&Size) -> f32| {
        let mut values = Vec::from_iter(sizes.iter().map(measure));
        values.sort_by(f32::total_cmp);
        values
    };
    let aspect = sorted(&|size| f32::from(size.width) / f32::from(size.height))[sizes.len() / 2];
    let cropped_height = |size: &Size| f32::from(size.height).min(f32::from(size.width) / aspect);

    let mut heights = sorted(&cropped_height);
    let usual_height = heights[heights.len() / 2].min((MAX_AREA / aspect).sqrt());
    heights.retain(|&height| height >= usual_height / 2.0);
    let camera_height = camera.map_or(f32::MAX, |camera| cropped_height(&upright_size(&camera)));
    let height = heights[heights.len() / 10].min(usual_height).min(camera_height);

    // The margin keeps a whole number from being rounded down.
    let side = |length: f32| ((length + 0.01) as u16).clamp(MIN_SIDE, MAX_SIDE);
    let size = |height: f32| Size::new(side(height * aspect), side(height));
    let usual = size(height);
    let is_worth_binning = |size: &Size| {
        let is_near = (MIN_BINNED_SHARE * height..=height).contains(&f32::from(size.height));
        is_near && may_bin && camera.is_some_and(|camera| is_binned(&camera, *size))
    };
    let binned = [2.0, 4.0, 8.0].map(|factor| size(camera_height / factor));
    binned.into_iter().find(is_worth_binning).unwrap_or(usual)
}

fn is_binned(camera: &Camera, size: Size) -> bool {
    let frame = FrameShape { size, colour: true, may_bin: true };
    Framer::new(frame, camera).is_ok_and(|framer| framer.bins())
}
