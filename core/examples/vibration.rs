//! Tells a worn bearing from a sound one by a three-axis accelerometer, with no images and no heap.
//!
//!     cargo run -p covarium-core --features nalgebra --example vibration
//!
//! The signals are simulated. Only `println!` needs `std`.

use core::error::Error;

use covarium_core::descriptor::{Accumulator, Descriptor};
use covarium_core::map::fourier::Frequencies;
use covarium_core::spd::typed::{Symmetric, airm_distance, mean};
use rand::{Rng, RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

const AXES: usize = 3;
const DIM: usize = 11;
const READINGS: usize = 2000;
/// The matrix has a row for each dimension of the map, and one more for the mean.
type DescriptorMatrix = Symmetric<{ DIM + 1 }>;

/// A shaft's hum on two axes, and on the third a knock at each turn if the bearing is worn.
fn reading(time: usize, wear: f32, rng: &mut impl Rng) -> [i16; AXES] {
    let angle = 0.21 * time as f32;
    let knock = wear * 1500.0 * angle.sin().powi(16);
    [900.0 * angle.cos(), 600.0 * angle.sin(), knock]
        .map(|signal| (signal + rng.random_range(-200.0..200.0)) as i16)
}

fn listen(
    accumulator: &mut Accumulator,
    wear: f32,
    rng: &mut impl Rng,
) -> Result<DescriptorMatrix, Box<dyn Error>> {
    for time in 0..READINGS {
        accumulator.push(&reading(time, wear, rng))?;
    }
    let mut matrix = DescriptorMatrix::zeros();
    accumulator.finish(&mut matrix)?;
    Ok(matrix)
}

/// The distance from a sound machine at each degree of wear.
fn distances(wears: [f32; 4]) -> Result<[f32; 4], Box<dyn Error>> {
    let mut rng = ChaCha8Rng::seed_from_u64(0);
    // The bandwidth is about the usual distance between two readings.
    let frequencies = Frequencies::<AXES, DIM>::draw(&mut rng, &[1000.0; AXES]);
    let descriptor = Descriptor { map: frequencies.map(), keeps_mean: true, regulariser: 1e-4 };
    let mut workspace = [0; 2048];
    let mut accumulator = Accumulator::new(descriptor, READINGS, &mut workspace)?;

    let mut sound = [DescriptorMatrix::zeros(); 5];
    for matrix in &mut sound {
        *matrix = listen(&mut accumulator, 0.0, &mut rng)?;
    }
    let normal = mean(&sound)?;
    let mut distances = [0.0; 4];
    for (distance, wear) in distances.iter_mut().zip(wears) {
        *distance = airm_distance(&normal, &listen(&mut accumulator, wear, &mut rng)?)?;
    }
    Ok(distances)
}

fn main() -> Result<(), Box<dyn Error>> {
    let wears = [0.0, 0.2, 0.5, 1.0];
    for (wear, distance) in wears.into_iter().zip(distances(wears)?) {
        println!("wear {wear:.1}: {distance:.2} from normal");
    }
    Ok(())
}

#[test]
fn distance_grows_with_wear() {
    let distances = distances([0.0, 0.2, 0.5, 1.0]).unwrap();
    assert!(distances.is_sorted() && distances[1] > 2.0 * distances[0], "{distances:?}");
}
