//! Choosing the size of the model's frame from the pictures.

use covarium_core::limits::{MAX_SIDE, MIN_SIDE};
use covarium_core::{Camera, Size};

use super::framing::upright_size;

const MAX_AREA: f32 = 96.0 * 96.0;

/// The pictures' median aspect ratio, so that little is cut off, at a size that the camera and
/// nine pictures in ten can give. Pictures under half the usual size are stray thumbnails, and are
/// not counted.
pub fn usual_size(sizes: &[Size], camera: Option<Camera>) -> Size {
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
    Size::new(side(height * aspect), side(height))
}
