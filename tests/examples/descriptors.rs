//! Prints small descriptors of the sample pictures as JSON: the input of `fixtures/ask_peers.py`.

use covarium::research::{FittedDescriptor, Observations};
use covarium::{Architecture, Error, Folder, Options, Quiet, TrainingSet};

fn main() -> Result<(), Error> {
    let options = Options { dim: Some(5), ..Options::default() };
    let folder = Folder::open(&[covarium_tests::sample("train")], "")?;
    let set = TrainingSet::load(&folder, &options, &Quiet)?.filter(|index| index % 3 == 0);
    let Architecture { view, descriptor, .. } = Architecture::starting_point(&set, &options)?;
    let fitted = FittedDescriptor::fit(&set, view, &descriptor, 0)?;
    let describe = |(frame, _)| Observations::new(&view, frame).describe(fitted.descriptor(), 0);
    let matrices = set.frames().map(describe).collect::<Result<Vec<_>, Error>>()?;
    let classes: Vec<_> = set.frames().map(|(_, class)| class).collect();
    println!("{}", serde_json::json!({ "matrices": matrices, "classes": classes }));
    Ok(())
}
