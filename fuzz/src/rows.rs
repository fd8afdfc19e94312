//! The input is a camera, and a series of calls in any order and with any lengths. The frame that
//! follows those calls must get the same answer as in a fresh pipeline, however it is cut up.

use arbitrary::{Result, Unstructured};
use covarium_core::pixels::Tone;
use covarium_core::{Camera, Model, Orientation, Pipeline, PixelFormat, Window, workspace_size};

use crate::draw::usually_small;
use crate::frames::{assert_sane, frame};
use crate::stored_files::STORED_MODELS;

/// Larger frames would only slow the search. Long, thin frames are within this limit.
const MAX_FRAME_BYTES: usize = 1 << 17;

/// Says whether the camera was accepted, and its frames compared.
pub fn run(input: &[u8]) -> bool {
    compare_with_fresh_pipeline(&mut Unstructured::new(input)).unwrap_or(false)
}

fn draw_camera(input: &mut Unstructured) -> Result<Camera> {
    let format = *input.choose(&PixelFormat::ALL)?;
    let width = usually_small(input, 160)?;
    let height = usually_small(input, 160)?;
    let orientation = *input.choose(&Orientation::ALL)?;
    let mut camera = Camera::new(format, width, height).with_orientation(orientation);
    if input.ratio(1, 4)? {
        camera = camera.with_window(Window {
            left: usually_small(input, 9)?,
            top: usually_small(input, 9)?,
            width: usually_small(input, 120)?,
            height: usually_small(input, 120)?,
        });
    }
    if input.ratio(1, 4)? {
        let padded = camera.row_bytes() + usize::from(usually_small(input, 9)?);
        camera = camera.with_stride(if input.ratio(7, 8)? { padded } else { input.arbitrary()? });
    }
    if input.ratio(1, 4)? {
        let tone = Tone {
            black_level: usually_small(input, 70)?,
            white_balance: input.arbitrary()?,
            linear: input.arbitrary()?,
        };
        camera = camera.with_bits(usually_small(input, 17)? as u8).with_tone(tone);
    }
    Ok(camera)
}

fn compare_with_fresh_pipeline(input: &mut Unstructured) -> Result<bool> {
    let model = Model::load(input.choose(&STORED_MODELS)?).expect("it is a stored model");
    let camera = draw_camera(input)?;
    let Ok(needed) = workspace_size(model.header(), &camera) else { return Ok(false) };
    let stride = camera.stride();
    let offset = input.int_in_range(0..=7)?;
    let mut dirty_workspace = vec![input.arbitrary()?; offset + needed];
    let mut pipeline =
        Pipeline::new(&model, &camera, &mut dirty_workspace[offset..]).expect("the size is exact");
    let len = stride.saturating_mul(camera.size().height.into());
    if len > MAX_FRAME_BYTES {
        assert!(pipeline.push_bytes(&[0; 999]).is_ok() && pipeline.finish().is_err());
        return Ok(false);
    }

    let bytes = frame(len, input.arbitrary()?);
    for _ in 0..input.int_in_range(0..=12)? {
        let prefix = &bytes[..input.int_in_range(0..=len)?];
        match input.int_in_range(0..=5)? {
            0 => _ = pipeline.push_row(prefix),
            1 => prefix.chunks(stride).for_each(|row| _ = pipeline.push_row(row)),
            2 => _ = pipeline.push_bytes(prefix),
            3 => pipeline.finish().iter().for_each(assert_sane),
            4 => pipeline.classify(prefix).iter().for_each(assert_sane),
            _ => pipeline.cells().for_each(|cell| assert_sane(&cell)),
        }
    }
    if input.arbitrary()? {
        pipeline.restart()
    } else {
        _ = pipeline.finish()
    }

    // A length of 0 stands for pushing the frame row by row.
    let chunk_len = input.int_in_range(0..=len)?;
    let pushed = match chunk_len {
        0 => bytes.chunks(stride).try_for_each(|row| pipeline.push_row(row)),
        _ => bytes.chunks(chunk_len).try_for_each(|chunk| pipeline.push_bytes(chunk)),
    };
    let mut clean_workspace = vec![0; needed];
    let mut fresh =
        Pipeline::new(&model, &camera, &mut clean_workspace).expect("the size is exact");
    let expected = fresh.classify(&bytes).expect("the frame is whole");
    assert_sane(&expected);
    assert_eq!(pushed.and_then(|()| pipeline.finish()), Ok(expected));
    assert!(pipeline.cells().eq(fresh.cells()));
    Ok(true)
}
