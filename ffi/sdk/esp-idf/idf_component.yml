version: "@VERSION@"
description: Image classification for microcontroller cameras, with no heap and no frame buffer
license: MIT OR Apache-2.0
dependencies:
  idf: ">=5.0"
