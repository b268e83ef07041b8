//! The one key that is read from YAML front matter.

/// The value of `title`, if it is text in any of YAML's styles.
pub fn title(yaml: &str) -> Option<String> {
    let mut lines = yaml.lines();
    let first = lines.find_map(|line| {
        let (key, value) = line.split_once(':')?;
        (key.trim_end().trim_matches(['"', '\'']) == "title").then_some(value.trim())
    })?;
    let block = first.starts_with(['|', '>']);
    let continued = lines
        .take_while(|line| line.is_empty() || line.starts_with([' ', '\t']))
        .map(str::trim);
    let parts: Vec<&str> = std::iter::once(first)
        .filter(|_| !block)
        .chain(continued)
        .filter(|part| !part.is_empty())
        .collect();
    let value = parts.join(" ");

    let title = match value.chars().next()? {
        _ if block => value,
        // YAML's double quotes are a superset of JSON's.
        '"' => match serde_json::Deserializer::from_str(&value)
            .into_iter()
            .next()
        {
            Some(Ok(title)) => title,
            _ => value.trim_matches('"').to_owned(),
        },
        '\'' => value[1..]
            .replace("''", "\0")
            .split('\'')
            .next()?
            .replace('\0', "'"),
        '#' => return None,
        _ => value.split(" #").next()?.to_owned(),
    };
    Some(title.trim().to_owned()).filter(|title| !title.is_empty())
}

#[cfg(test)]
mod tests {
    use super::title;

    #[test]
    fn every_style_of_scalar_is_read() {
        for (yaml, wanted) in [
            ("tags: [a]\ntitle: C# drag # not this\n", Some("C# drag")),
            (
                "title: \"Drag: \\\"wet\\\" #1\" # note",
                Some("Drag: \"wet\" #1"),
            ),
            ("title: 'Stokes'' law' # it's old", Some("Stokes' law")),
            (
                "title: >-\n  Drag on\n  a sphere\nauthor: no",
                Some("Drag on a sphere"),
            ),
            ("book:\n  title: Nested\nsubtitle: No", None),
            ("title: \"\"", None),
        ] {
            assert_eq!(title(yaml).as_deref(), wanted, "{yaml}");
        }
    }
}
