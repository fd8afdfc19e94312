//! The portable compute kernels and the host's own, each against a plain definition in 64 bits.
//! Those for Arm are tested under QEMU, where every score must equal the host's.

use core::array::from_fn;
use std::vec::Vec;

use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::*;

fn random_lane(rng: &mut ChaCha8Rng) -> Lane {
    Lane(from_fn(|_| rng.random_range(-MAX_VALUE..=MAX_VALUE)))
}

fn plain_dot<A: Into<i64>, B: Into<i64>>(
    a: impl IntoIterator<Item = A>,
    b: impl IntoIterator<Item = B>,
) -> i64 {
    a.into_iter().zip(b).map(|(a, b)| a.into() * b.into()).sum()
}

/// `curve(bias + weights . inputs)` for each sample, where the sum wraps at 32 bits.
fn plain_projection(inputs: &[PairLane], bias: i32, weights: &[[i16; 2]], curve: Curve) -> Lane {
    Lane(from_fn(|sample| {
        let features = inputs.iter().flat_map(|pair| pair.0[sample]);
        let sum = (i64::from(bias) + plain_dot(features, weights.concat())) as i32;
        match curve {
            Curve::Periodic(table) => table[sum.rem_euclid(65_536) as usize * PERIOD_LEN / 65_536],
            Curve::Clamped(table) => {
                table[(sum.max(0) as usize / (1 << CURVE_SHIFT)).min(CURVE_LEN - 1)]
            }
        }
    }))
}

#[test]
fn projections_follow_the_definition_for_every_width_and_both_curves() {
    let mut rng = ChaCha8Rng::seed_from_u64(0);
    let periodic = from_fn(|_| rng.random());
    let clamped = from_fn(|_| rng.random());
    for pairs in 1..=MAX_PAIRS {
        // Small inputs land inside a clamped curve; large ones make the sum wrap.
        let bound = if pairs % 2 == 0 { 9 } else { i16::MAX };
        let mut input = || PairLane(from_fn(|_| from_fn(|_| rng.random_range(-bound..=bound))));
        let inputs = Vec::from_iter((0..pairs).map(|_| input()));
        let mut couples: Vec<Couple> = (0..3 * (pairs + 1)).map(|_| rng.random()).collect();
        couples[0] = [1 << 19, 0];

        for curve in [Curve::Periodic(&periodic), Curve::Clamped(&clamped)] {
            let expected = Vec::from_iter(couples.chunks(pairs + 1).map(|couple| {
                from_fn(|output| {
                    let weights = couple[1..].iter().map(|words| bytemuck::cast(words[output]));
                    plain_projection(&inputs, couple[0][output], &Vec::from_iter(weights), curve)
                })
            }));
            for project in [portable::project, project] {
                let mut outputs = [[Lane::zeroed(); 2]; 3];
                project(&inputs, &couples, curve, &mut outputs);
                assert_eq!(outputs[..], expected);
            }
        }
    }
}

#[test]
fn tiles_gain_the_dot_products_of_their_lanes() {
    let mut rng = ChaCha8Rng::seed_from_u64(1);
    let pair = [random_lane(&mut rng), Lane([MAX_VALUE; BLOCK])];
    let groups = [from_fn(|_| random_lane(&mut rng)), [Lane([-MAX_VALUE; BLOCK]); 4]];
    let expected = groups.map(|group| pair.map(|a| group.map(|b| 7 + plain_dot(a.0, b.0))));
    for add_products in [portable::add_products, add_products] {
        let mut tiles = [[[7; 4]; 2]; 2];
        add_products(&pair, &groups, &mut tiles);
        assert_eq!(tiles.map(|tile| tile.map(|sums| sums.map(i64::from))), expected);
    }
}

#[test]
fn dot_products_with_bytes_are_exact_up_to_the_longest() {
    let mut rng = ChaCha8Rng::seed_from_u64(2);
    let values = [random_lane(&mut rng).0, random_lane(&mut rng).0].concat();
    let row: [i8; 2 * BLOCK] = from_fn(|_| rng.random());
    for dot_bytes in [portable::dot_bytes, dot_bytes] {
        for len in 0..=row.len() {
            let exact = plain_dot(values[..len].iter().copied(), row);
            assert_eq!(i64::from(dot_bytes(&values[..len], &row[..len])), exact);
        }
        let largest = dot_bytes(&[-MAX_VALUE; MAX_DOT_LEN], &[i8::MIN; MAX_DOT_LEN]);
        assert_eq!(i64::from(largest), MAX_DOT_LEN as i64 * i64::from(MAX_VALUE) * 128);
    }
}

#[test]
fn brightness_is_bt_601s_within_a_level() {
    let mut rng = ChaCha8Rng::seed_from_u64(3);
    let pixels: [[u8; 3]; 203] = from_fn(|_| rng.random());
    for brightness_rgb in [portable::brightness_rgb, brightness_rgb] {
        let mut levels = [0; 203];
        brightness_rgb(&pixels, &mut levels);
        for (level, pixel) in levels.into_iter().zip(pixels) {
            let exact = plain_dot(pixel, [299, 587, 114]) as f64 / 1000.0;
            assert!((f64::from(level) - exact).abs() < 1.0, "{pixel:?}");
        }
    }
}
