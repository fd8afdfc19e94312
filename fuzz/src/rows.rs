//! The input is a camera, and a series of calls in any order and with any lengths. A frame that
//! follows them must get the answer of a fresh pipeline, however it is cut.

use arbitrary::{Result, Unstructured};
use covarium_core::pixels::Tone;
use covarium_core::{Camera, Model, Orientation, Pipeline, PixelFormat, Window, workspace_size};

use crate::{MODELS, assert_sane, frame};

/// Larger frames would only slow the search. Long thin ones stay.
const MOST_FRAME_BYTES: usize = 1 << 17;

/// Says whether the camera was accepted, and its frames compared.
pub fn run(input: &[u8]) -> bool {
    act(&mut Unstructured::new(input)).unwrap_or(false)
}

/// Usually small, and now and then anything.
pub(crate) fn length(input: &mut Unstructured, usual: u16) -> Result<u16> {
    if input.ratio(15, 16)? { input.int_in_range(0..=usual) } else { input.arbitrary() }
}

fn camera(input: &mut Unstructured) -> Result<Camera> {
    let mut camera =
        Camera::new(*input.choose(&PixelFormat::ALL)?, length(input, 160)?, length(input, 160)?)
            .with_orientation(*input.choose(&Orientation::ALL)?);
    if input.ratio(1, 4)? {
        let (left, top) = (length(input, 9)?, length(input, 9)?);
        let (width, height) = (length(input, 120)?, length(input, 120)?);
        camera = camera.with_window(Window { left, top, width, height });
    }
    if input.ratio(1, 4)? {
        let padded = camera.row_bytes() + usize::from(length(input, 9)?);
        camera = camera.with_stride(if input.ratio(7, 8)? { padded } else { input.arbitrary()? });
    }
    if input.ratio(1, 4)? {
        let (black_level, white_balance) = (length(input, 70)?, input.arbitrary()?);
        let tone = Tone { black_level, white_balance, linear: input.arbitrary()? };
        camera = camera.with_bits(length(input, 17)? as u8).with_tone(tone);
    }
    Ok(camera)
}

fn act(input: &mut Unstructured) -> Result<bool> {
    let model = Model::load(input.choose(&MODELS)?).expect("it is a stored model");
    let camera = camera(input)?;
    let Ok(needed) = workspace_size(model.header(), &camera) else { return Ok(false) };
    let (stride, offset) = (camera.stride(), input.int_in_range(0..=7)?);
    let (mut fresh, mut used) = (vec![0; needed], vec![input.arbitrary()?; offset + needed]);
    let mut pipeline =
        Pipeline::new(&model, &camera, &mut used[offset..]).expect("the size is exact");
    let len = stride.saturating_mul(camera.size().height.into());
    if len > MOST_FRAME_BYTES {
        assert!(pipeline.push_bytes(&[0; 999]).is_ok() && pipeline.finish().is_err());
        return Ok(false);
    }

    let bytes = frame(len, input.arbitrary()?);
    for _ in 0..input.int_in_range(0..=12)? {
        let some = &bytes[..input.int_in_range(0..=len)?];
        match input.int_in_range(0..=5)? {
            0 => _ = pipeline.push_row(some),
            1 => some.chunks(stride).for_each(|row| _ = pipeline.push_row(row)),
            2 => _ = pipeline.push_bytes(some),
            3 => pipeline.finish().iter().for_each(assert_sane),
            4 => pipeline.classify(some).iter().for_each(assert_sane),
            _ => pipeline.cells().for_each(|cell| assert_sane(&cell)),
        }
    }
    if input.arbitrary()? {
        pipeline.restart()
    } else {
        _ = pipeline.finish()
    }

    let piece = input.int_in_range(0..=len)?;
    let pushed = match piece {
        0 => bytes.chunks(stride).try_for_each(|row| pipeline.push_row(row)),
        _ => bytes.chunks(piece).try_for_each(|piece| pipeline.push_bytes(piece)),
    };
    let mut untouched = Pipeline::new(&model, &camera, &mut fresh).expect("the size is exact");
    let expected = untouched.classify(&bytes).expect("the frame is whole");
    assert_sane(&expected);
    assert_eq!(pushed.and_then(|()| pipeline.finish()), Ok(expected));
    assert!(pipeline.cells().eq(untouched.cells()));
    Ok(true)
}
