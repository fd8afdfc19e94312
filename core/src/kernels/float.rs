//! The float compute kernels. Every target gives the same scores because these keep one order of
//! operations. Eight running sums suit both vector units and a Cortex-M's registers.

use super::unrolled;
use crate::base::slices::Slice;

const LANES: usize = 8;

/// The dot product. Firmware holds one copy of it, to save flash. On a host it is inlined, so that
/// it is compiled for its caller's vector instructions.
#[cfg_attr(target_os = "none", inline(never))]
#[cfg_attr(not(target_os = "none"), inline(always))]
pub fn dot<T: Copy + Into<f32>>(a: &[f32], b: &[T]) -> f32 {
    let (a_lanes, a_tail) = a.as_chunks::<LANES>();
    let (b_lanes, b_tail) = b.part(..a.len()).as_chunks::<LANES>();
    let mut sums = [0.0; LANES];
    for (a, b) in a_lanes.iter().zip(b_lanes) {
        unrolled!(lane < LANES => sums[lane] += a[lane] * b[lane].into());
    }
    let halves = [sums[0] + sums[4], sums[1] + sums[5], sums[2] + sums[6], sums[3] + sums[7]];
    let sum = (halves[0] + halves[2]) + (halves[1] + halves[3]);
    a_tail.iter().zip(b_tail).fold(sum, |sum, (a, &b)| sum + a * b.into())
}

#[cfg(helium)]
pub use super::helium::add_scaled;

/// `target += factor * source`.
#[cfg(not(helium))]
#[cfg_attr(target_os = "none", inline(never))]
#[cfg_attr(not(target_os = "none"), inline(always))]
pub fn add_scaled(target: &mut [f32], factor: f32, source: &[f32]) {
    if cfg!(small) {
        return target
            .iter_mut()
            .zip(source)
            .for_each(|(target, source)| *target += factor * source);
    }
    let (source_fours, source_tail) = source.part(..target.len()).as_chunks::<4>();
    let (fours, tail) = target.as_chunks_mut::<4>();
    for (target, source) in fours.iter_mut().zip(source_fours) {
        let old = *target;
        let source = *source;
        unrolled!(lane < 4 => target[lane] = old[lane] + factor * source[lane]);
    }
    for (target, source) in tail.iter_mut().zip(source_tail) {
        *target += factor * source;
    }
}

/// `values *= factor`.
#[cfg_attr(target_os = "none", inline(never))]
#[cfg_attr(not(target_os = "none"), inline(always))]
pub fn scale(values: &mut [f32], factor: f32) {
    for value in values {
        *value *= factor;
    }
}

/// `p, q = p + to_p * q, q - to_q * p`: a plane rotation with its cosine left out.
#[inline(always)]
pub fn shear(p: &mut [f32], q: &mut [f32], to_p: f32, to_q: f32) {
    let (q_lanes, q_tail) = q.part_mut(..p.len()).as_chunks_mut::<LANES>();
    let (p_lanes, p_tail) = p.as_chunks_mut::<LANES>();
    for (p, q) in p_lanes.iter_mut().zip(q_lanes) {
        let old_p = *p;
        let old_q = *q;
        unrolled!(lane < LANES => p[lane] = old_p[lane] + to_p * old_q[lane]);
        unrolled!(lane < LANES => q[lane] = old_q[lane] - to_q * old_p[lane]);
    }
    for (p, q) in p_tail.iter_mut().zip(q_tail) {
        (*p, *q) = (*p + to_p * *q, *q - to_q * *p);
    }
}

/// The exponential. `micromath`'s is within two units in the last place, and smaller than `libm`'s.
#[inline(never)]
pub fn exp(x: f32) -> f32 {
    micromath::F32(x).exp().0
}

/// The square root. It is correctly rounded, so the instruction and `libm`'s software agree.
#[cfg(not(arm_fpu))]
#[inline(always)]
pub fn sqrt(x: f32) -> f32 {
    libm::sqrtf(x)
}

/// The square root. It is correctly rounded, so the instruction and `libm`'s software agree.
#[cfg(arm_fpu)]
#[cfg_attr(small, inline(never))]
#[cfg_attr(not(small), inline(always))]
#[allow(unsafe_code, reason = "libm's square root is software even where there is an FPU")]
pub fn sqrt(x: f32) -> f32 {
    let mut bits = x.to_bits();
    // SAFETY: computes in the registers that are named, and the target has an FPU.
    unsafe {
        core::arch::asm!(
            "vmov s0, {bits}",
            "vsqrt.f32 s0, s0",
            "vmov {bits}, s0",
            bits = inout(reg) bits,
            out("s0") _,
            options(pure, nomem, nostack),
        );
    }
    f32::from_bits(bits)
}
