//! The host's kernels against the portable ones. The Arm kernels meet the same comparison under
//! QEMU, where every score must equal the host's.

use std::vec::Vec;

use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::*;

fn lane(rng: &mut ChaCha8Rng) -> Lane {
    Lane(core::array::from_fn(|_| rng.random_range(-MAX_VALUE..=MAX_VALUE)))
}

#[test]
fn projection_matches_for_every_width_and_both_curves() {
    let mut rng = ChaCha8Rng::seed_from_u64(0);
    let (period, table) =
        (core::array::from_fn(|_| rng.random()), core::array::from_fn(|_| rng.random()));
    for (pairs, periodic) in (1..=MAX_PAIRS).flat_map(|pairs| [(pairs, true), (pairs, false)]) {
        // Small inputs land inside a clamped curve; large ones make the sum wrap.
        let bound = if pairs % 2 == 0 { 9 } else { i16::MAX };
        let inputs: Vec<_> = (0..pairs)
            .map(|_| {
                PairLane(core::array::from_fn(|_| [0; 2].map(|_| rng.random_range(-bound..=bound))))
            })
            .collect();
        let mut couples: Vec<Couple> =
            (0..3 * (pairs + 1)).map(|_| [rng.random(), rng.random()]).collect();
        couples[0] = [1 << 19, 0];
        let curve = if periodic { Curve::Periodic(&period) } else { Curve::Clamped(&table) };
        let [mut fast, mut plain] = [[[Lane::zeroed(); 2]; 3]; 2];
        project(&inputs, &couples, curve, &mut fast);
        portable::project(&inputs, &couples, curve, &mut plain);
        assert_eq!(fast, plain);
    }
}

#[test]
fn products_match() {
    let mut rng = ChaCha8Rng::seed_from_u64(1);
    let pair = [lane(&mut rng), Lane([MAX_VALUE; BLOCK])];
    let groups = [[0; 4].map(|_| lane(&mut rng)), [Lane([-MAX_VALUE; BLOCK]); 4]];
    let [mut fast, mut plain] = [[[[7; 4]; 2]; 2]; 2];
    add_products(&pair, &groups, &mut fast);
    portable::add_products(&pair, &groups, &mut plain);
    assert_eq!(fast, plain);
}

#[test]
fn the_longest_dot_product_does_not_overflow() {
    let exact = MAX_DOT_LEN as i64 * i64::from(MAX_VALUE) * 128;
    assert_eq!(i64::from(dot_bytes(&[-MAX_VALUE; MAX_DOT_LEN], &[i8::MIN; MAX_DOT_LEN])), exact);
}
