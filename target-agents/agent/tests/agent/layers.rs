//! The agent's modules form layers: none imports itself by way of others.
//!
//! An import is any path that starts with `crate`, `super` or `self`, in a `use` line or in code.
//! A folder counts as one module from outside, and its `mod.rs` stands above the files in it.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

/// The source text of each module, by its path, such as `crate::pki::issue`.
type Sources = BTreeMap<String, String>;

fn read_sources(folder: &Path, parent: &str, sources: &mut Sources) {
    for entry in fs::read_dir(folder).unwrap() {
        let path = entry.unwrap().path();
        let name = path.file_stem().unwrap().to_str().unwrap();
        let module = match name {
            "lib" | "mod" => parent.into(),
            _ => format!("{parent}::{name}"),
        };
        if path.is_dir() {
            read_sources(&path, &module, sources);
        } else if path.extension().is_some_and(|end| end == "rs") && module != "crate::main" {
            sources.insert(module, fs::read_to_string(path).unwrap());
        }
    }
}

/// Splits code into names and marks. Comment lines and unit tests are left out.
fn tokens(source: &str) -> Vec<String> {
    let (mut spaced, mut in_tests) = (String::new(), false);
    for line in source.lines() {
        in_tests = line == "mod tests {" || (in_tests && line != "}");
        if !in_tests && !line.trim_start().starts_with("//") {
            for letter in line.chars().chain([' ']) {
                match letter.is_alphanumeric() || letter == '_' {
                    true => spaced.push(letter),
                    false => spaced.extend([' ', letter, ' ']),
                }
            }
        }
    }
    let spaced = spaced.replace(" :  : ", " :: ");
    spaced.split_whitespace().map(String::from).collect()
}

/// The full paths that the start of `tokens` names, read from `base`: `a::{b, c}` names two.
fn expand<'a>(mut base: Vec<&'a str>, tokens: &'a [String]) -> Vec<Vec<&'a str>> {
    match tokens[0].as_str() {
        "{" => {
            let (mut paths, mut depth) = (Vec::new(), 0);
            for (index, token) in tokens.iter().enumerate() {
                depth += i32::from(token == "{") - i32::from(token == "}");
                if depth == 0 {
                    break;
                }
                if depth == 1 && (index == 0 || token == ",") && tokens[index + 1] != "}" {
                    paths.extend(expand(base.clone(), &tokens[index + 1..]));
                }
            }
            return paths;
        }
        "crate" => base.truncate(1),
        "super" => _ = base.pop(),
        "self" => {}
        name => base.push(name),
    }
    match tokens[1] == "::" {
        true => expand(base, &tokens[2..]),
        false => vec![base],
    }
}

/// The other modules that `module` imports or contains.
fn imports(module: &str, sources: &Sources) -> BTreeSet<String> {
    let is_child = |other: &&String| other.rsplit_once("::").unwrap_or_default().0 == module;
    let mut imported: BTreeSet<_> = sources.keys().filter(is_child).cloned().collect();
    let (own, tokens) = (Vec::from_iter(module.split("::")), tokens(&sources[module]));
    for (index, three) in tokens.windows(3).enumerate() {
        let starts_path = ["crate", "super", "self"].contains(&three[1].as_str());
        if starts_path && three[0] != "::" && three[2] == "::" {
            for path in expand(own.clone(), &tokens[index + 1..]) {
                // The first name that leaves this module's own path is either another module, or
                // an item of the last module that both paths share.
                let shared = own.iter().zip(&path).take_while(|(a, b)| a == b).count();
                let next = path[..path.len().min(shared + 1)].join("::");
                imported.insert(match sources.contains_key(&next) {
                    true => next,
                    false => path[..shared].join("::"),
                });
            }
        }
    }
    imported.remove(module);
    imported
}

/// One cycle, written as `a -> b -> a`, if there is any.
fn find_cycle(sources: &Sources) -> Option<String> {
    let modules = sources.keys();
    let mut left = BTreeMap::from_iter(modules.map(|each| (each, imports(each, sources))));
    // Take the bottom layer away until there is none. Each module left then imports another.
    while let Some((&bottom, _)) = left.iter().find(|(_, imported)| imported.is_empty()) {
        left.remove(bottom);
        for imported in left.values_mut() {
            imported.remove(bottom);
        }
    }
    let mut trail = vec![left.keys().next()?.as_str()];
    loop {
        let next = left[&trail.last()?.to_string()].first()?.as_str();
        let start = trail.iter().position(|each| *each == next);
        trail.push(next);
        if let Some(start) = start {
            return Some(trail[start..].join(" -> "));
        }
    }
}

#[test]
fn no_modules_import_one_another_in_a_circle() {
    let (folder, mut sources) = (Path::new(env!("CARGO_MANIFEST_DIR")), Sources::new());
    read_sources(&folder.join("src"), "crate", &mut sources);
    // A reader that saw no imports would see no cycle either.
    assert!(imports("crate::endpoint::shortcuts::psk", &sources).contains("crate::error"));
    assert_eq!(find_cycle(&sources), None);
}

#[test]
fn a_cycle_is_found_however_its_import_is_written() {
    let with = |line: &str| {
        let sources = [
            ("crate", ""),
            ("crate::a", ""),
            ("crate::a::high", "use super::low::Item;"),
            ("crate::a::low", line),
            ("crate::b", "use crate::a::Item;"),
            ("crate::c", ""),
        ];
        let cycle = find_cycle(
            &sources
                .map(|(name, text)| (name.into(), text.into()))
                .into(),
        );
        cycle.map(|cycle| cycle.replace("crate::", ""))
    };
    let (siblings, parent) = (
        "a::high -> a::low -> a::high",
        "a -> a::high -> a::low -> a",
    );
    let outside = "a -> a::high -> a::low -> b -> a";
    for (line, cycle) in [
        ("use super::high::Item;", siblings),
        ("pub use crate::a::high as other;", siblings),
        ("use super::Item;", parent),
        ("use super::*;", parent),
        ("use super::super::b;", outside),
        (
            "use crate::{\n    c::{self, Item},\n    b::Item,\n};",
            outside,
        ),
        ("struct Item(crate::b::Item);", outside),
        ("mod tests {\n}\nuse crate::b;", outside),
    ] {
        assert_eq!(with(line).as_deref(), Some(cycle), "{line}");
    }
    for line in [
        "use crate::{\n    c::{self, b},\n};",
        "/// Used by `crate::b`.\npub(super) struct Item;",
        "mod tests {\n    use super::*;\n}",
    ] {
        assert_eq!(with(line), None, "{line}");
    }
}
