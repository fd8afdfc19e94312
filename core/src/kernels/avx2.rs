//! The integer compute kernels for x86-64 processors with AVX2, which is detected at run time.

use core::arch::x86_64::__m256i;

use pulp::cast;
use pulp::x86::V3;

pub use super::portable::*;
use super::{BLOCK, Compressor, Couple, Curve, Jets, Lane, PairLane, Tile, portable};
use crate::base::slices::Slice;

/// Runs `work`, compiled for the best vector instructions that the processor has.
#[inline(always)]
pub fn vectorised<R>(work: impl FnOnce() -> R) -> R {
    match V3::try_new() {
        Some(simd) => simd.vectorize(work),
        None => work(),
    }
}

pub fn project(inputs: &[PairLane], couples: &[Couple], curve: Curve, outputs: &mut [[Lane; 2]]) {
    let Some(simd @ V3 { avx, avx2, .. }) = V3::try_new() else {
        return portable::project(inputs, couples, curve, outputs);
    };
    simd.vectorize(
        #[inline(always)]
        || {
            for (couple, outputs) in couples.pieces(inputs.len() + 1).zip(outputs) {
                let mut sums = [
                    [avx._mm256_set1_epi32(couple.at(0)[0]); 4],
                    [avx._mm256_set1_epi32(couple.at(0)[1]); 4],
                ];
                for (weights, input) in couple.part(1..).iter().zip(inputs) {
                    let input: [__m256i; 4] = cast(*input);
                    for (sums, &weights) in sums.iter_mut().zip(weights) {
                        for (sum, input) in sums.iter_mut().zip(input) {
                            let products =
                                avx2._mm256_madd_epi16(input, avx._mm256_set1_epi32(weights));
                            *sum = avx2._mm256_add_epi32(*sum, products);
                        }
                    }
                }
                for (sums, output) in sums.into_iter().zip(outputs) {
                    portable::look_up(&cast(sums), curve, output);
                }
            }
        },
    );
}

pub fn add_products(pair: &[Lane; 2], groups: &[[Lane; 4]], tiles: &mut [Tile]) {
    let Some(simd @ V3 { avx2, .. }) = V3::try_new() else {
        return portable::add_products(pair, groups, tiles);
    };
    simd.vectorize(
        #[inline(always)]
        || {
            let pair: [[__m256i; 2]; 2] = cast(*pair);
            for (group, tile) in groups.iter().zip(tiles) {
                let group: [[__m256i; 2]; 4] = cast(*group);
                let mut halves = [pair[0][0]; 2];
                for (half, a) in halves.iter_mut().zip(pair) {
                    let mut parts = [a[0]; 4];
                    for (part, b) in parts.iter_mut().zip(group) {
                        *part = avx2._mm256_add_epi32(
                            avx2._mm256_madd_epi16(a[0], b[0]),
                            avx2._mm256_madd_epi16(a[1], b[1]),
                        );
                    }
                    // Leaves the four sums in each 128-bit half.
                    *half = avx2._mm256_hadd_epi32(
                        avx2._mm256_hadd_epi32(parts[0], parts[1]),
                        avx2._mm256_hadd_epi32(parts[2], parts[3]),
                    );
                }
                let low = avx2._mm256_permute2x128_si256::<0x20>(halves[0], halves[1]);
                let high = avx2._mm256_permute2x128_si256::<0x31>(halves[0], halves[1]);
                *tile = cast(avx2._mm256_add_epi32(cast(*tile), avx2._mm256_add_epi32(low, high)));
            }
        },
    );
}

/// Works out every place in the table first, as only that part can be vectorised.
pub fn invariants(
    jets: &mut Jets,
    table: &Compressor,
    first: &mut [[i16; 2]],
    second: &mut [[i16; 2]],
    half: usize,
) {
    let mut places = [[0u16; BLOCK]; 3];
    vectorised(
        #[inline(always)]
        || {
            for (sample, &gain) in jets.gain.0.iter().enumerate() {
                for (places, value) in places.iter_mut().zip(invariants_of(jets, sample)) {
                    places[sample] = compressor_place(value, gain) as u16;
                }
            }
        },
    );
    for (sample, (first, second)) in (0..BLOCK).zip(first.iter_mut().zip(second)) {
        let entry = |which: usize| table[usize::from(places[which][sample]) % table.len()].into();
        *first = [entry(0), entry(1)];
        second[half % 2] = entry(2);
    }
}

pub fn brightness_rgb(pixels: &[[u8; 3]], levels: &mut [u8]) {
    vectorised(
        #[inline(always)]
        || portable::brightness_rgb(pixels, levels),
    )
}

pub fn dot_bytes(values: &[i16], row: &[i8]) -> i32 {
    vectorised(
        #[inline(always)]
        || portable::dot_bytes(values, row),
    )
}
