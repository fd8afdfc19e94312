//! Fitting a clustering, saving it and loading it again.

use covarium_cluster::{
    Clustering, Error, Fit, KernelChoice, Method, Options, Points, accuracy, fit, fit_from_origin,
};

use crate::fixtures::{blobs, moons, using};

#[test]
fn every_method_finds_blobs_under_every_kernel_and_assigns_new_points_once_saved() {
    use KernelChoice::*;
    let (all, classes) = blobs(400, 4, 12, 0.3);
    let [old, new] = [0..300, 300..400].map(|rows| Points::gather(&all, &Vec::from_iter(rows)));
    for method in Method::ALL {
        let kernels = [Linear, Polynomial { degree: 3 }, ChiSquare, Intersection].map(Some);
        let options =
            kernels.into_iter().chain([None]).map(|kernel| Options { kernel, ..using(method) });
        for options in options.filter(|options| options.check().is_ok()) {
            let Fit { mut labels, clustering, .. } = fit(&old, 4, &options).unwrap();
            let loaded = Clustering::from_bytes(&clustering.to_bytes()).unwrap();
            assert_eq!(loaded.assign(&old).unwrap(), labels, "{options:?}");
            labels.extend(loaded.assign(&new).unwrap());
            assert_eq!(accuracy(&labels, &classes), 1.0, "{options:?}");
        }
    }
}

#[test]
fn explicit_centres_are_saved_without_the_points() {
    for method in [
        Method::KMeans,
        Method::Nystrom,
        Method::Fourier,
        Method::NystromSpectral,
        Method::KernelPca,
    ] {
        let options =
            Options { samples: (method != Method::KMeans).then_some(20), ..using(method) };
        let size = |count| {
            fit(&blobs(count, 3, 4, 0.2).0, 3, &options).unwrap().clustering.to_bytes().len()
        };
        assert!(size(3000) <= size(300) + 200, "{method:?}");
    }
}

#[test]
fn an_origin_is_saved_exactly_and_refused_where_it_would_change_the_groups() {
    let (points, _) = blobs(60, 3, 2, 0.2);
    let origin = [1.7e9, 0.0];
    for standardises in [false, true] {
        let options = Options { standardises, ..using(Method::KMeans) };
        let fitted = fit_from_origin(&points, &origin, 3, &options).unwrap();
        assert_eq!(fitted.labels, fit(&points, 3, &options).unwrap().labels);

        let mut loaded = Clustering::from_bytes(&fitted.clustering.to_bytes()).unwrap();
        let taken = loaded.take_origin();
        assert_eq!(taken[0], origin[0]);
        let mut moved = points.clone();
        moved.values.iter_mut().skip(1).step_by(2).for_each(|value| *value -= taken[1]);
        assert_eq!(loaded.assign(&moved).unwrap(), fitted.labels);
    }
    let linear = Options { kernel: Some(KernelChoice::Linear), ..Options::default() };
    for (origin, options) in [(&origin[..], linear), (&origin[..1], Options::default())] {
        assert!(matches!(fit_from_origin(&points, origin, 3, &options), Err(Error::Option(_))));
    }
}

#[test]
fn damaged_bytes_and_points_of_another_width_are_refused() {
    let (points, _) = blobs(40, 2, 3, 0.1);
    let options = Options { samples: Some(4), ..using(Method::Nystrom) };
    let bytes = fit(&points, 2, &options).unwrap().clustering.to_bytes();
    for index in 0..bytes.len() {
        let mut flipped = bytes.clone();
        flipped[index] ^= 1 << (index % 3);
        assert_eq!(Clustering::from_bytes(&flipped).unwrap_err(), Error::Damaged);
        assert_eq!(Clustering::from_bytes(&bytes[..index]).unwrap_err(), Error::Damaged);

        // With the checksum repaired, a clustering that loads must give valid labels or an error.
        let checksum = crc::Crc::<u32>::new(&crc::CRC_32_ISO_HDLC).checksum(&flipped[8..]);
        flipped[4..8].copy_from_slice(&checksum.to_le_bytes());
        if let Ok(clustering) = Clustering::from_bytes(&flipped)
            && let Ok(labels) = clustering.assign(&points)
        {
            assert!(labels.iter().all(|&label| (label as usize) < clustering.count()));
        }
    }
    let loaded = Clustering::from_bytes(&bytes).unwrap();
    assert_eq!(loaded.assign(&moons(9).0), Err(Error::Width { fitted: 3, given: 2 }));
}
