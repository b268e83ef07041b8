//! The layout of the control buffer, a uniform. Its declaration in WGSL, its contents and the executors follow this.

/// The words that open the buffer, in order.
#[derive(Clone, Copy)]
pub enum Word {
    /// How many steps to take. For `start` it is 1.
    Steps,
    /// A frame is recorded after each this many steps. It is 1 on a live page.
    Every,
    /// How many steps have passed since the last recorded frame. It is 0 on a live page.
    Since,
    /// This and the next are constants that a shader compiler cannot see.
    Two,
    Zero,
    FrameWords,
}

const HEAD: [(Word, &str); 6] = [
    (Word::Steps, "steps"),
    (Word::Every, "every"),
    (Word::Since, "since"),
    (Word::Two, "two"),
    (Word::Zero, "zero"),
    (Word::FrameWords, "frame_words"),
];

/// A struct in a uniform starts at a multiple of this many words.
const ALIGNMENT: usize = 4;

/// Where a collection's rows start in the state and in a frame, and its size along x, y and z.
pub struct Collection {
    pub at: usize,
    pub frame_at: usize,
    pub size: [usize; 3],
}

impl Collection {
    const DECLARATION: &str =
        "struct TraitCollection { at: u32, frame_at: u32, rows: i32, size: vec3i }\n";

    fn words(&self) -> [usize; 2 * ALIGNMENT] {
        let [x, y, z] = self.size;
        [self.at, self.frame_at, x * y * z, 0, x, y, z, 0]
    }
}

/// The struct `TraitControl`, with a field of the given name for each collection.
pub fn declaration(collections: &[String]) -> String {
    let head: Vec<String> = HEAD
        .iter()
        .map(|(_, name)| format!("{name}: u32"))
        .collect();
    let mut text = format!("struct TraitControl {{\n  {},\n", head.join(", "));
    for name in collections {
        text += &format!("  @align({}) {name}: TraitCollection,\n", 4 * ALIGNMENT);
    }
    text + "}\n" + Collection::DECLARATION
}

/// The buffer's contents for one step that is recorded.
pub fn words(frame_words: usize, collections: impl Iterator<Item = Collection>) -> Vec<u32> {
    let mut words = vec![0; HEAD.len().next_multiple_of(ALIGNMENT)];
    for (word, _) in HEAD {
        words[word as usize] = match word {
            Word::Since | Word::Zero => 0,
            Word::Steps | Word::Every => 1,
            Word::Two => 2,
            Word::FrameWords => frame_words,
        };
    }
    words.extend(collections.flat_map(|collection| collection.words()));
    words.into_iter().map(|word| word as u32).collect()
}
