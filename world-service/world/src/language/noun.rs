//! A name, and the articles that go with it.

use crate::spec::Article;
use troupe_model::verb::with_s;

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(crate) struct Noun {
    pub name: String,
    pub article: Article,
    pub plural: bool,
}

/// Common things that are measured and not counted. A pack states the article for any other.
const UNCOUNTED: &[&str] = &[
    "bread", "butter", "chalk", "cheese", "coal", "coffee", "dough", "dust", "flour", "gold", "grain", "hay",
    "honey", "ice", "ink", "litter", "mail", "meat", "milk", "money", "mud", "oil", "paper", "rice",
    "rubble", "salt", "sand", "soup", "straw", "sugar", "tea", "water", "wine", "wood", "wool", "yeast",
];

/// Words that end in "s" without being plural, beyond those that end in "ss", "us" and "is".
const SINGULAR: &[&str] = &["atlas", "canvas", "gas", "lens", "thermos"];

const SILENT_H: &[&str] = &["heir", "honest", "honor", "honour", "hour"];
const SOUNDED_AS_CONSONANT: &[&str] =
    &["eu", "ewe", "one", "uku", "uni", "ura", "uri", "use", "usu", "ute", "uti"];

impl Noun {
    /// Spelling decides whatever is not stated.
    pub fn new(name: &str, article: Option<Article>, plural: Option<bool>) -> Self {
        let stated =
            [("a ", Article::A), ("an ", Article::An), ("some ", Article::Some), ("the ", Article::The)];
        let (name, article) =
            match stated.iter().find_map(|(word, article)| Some((name.strip_prefix(word)?, *article))) {
                Some((rest, written)) => (rest, article.or(Some(written))),
                None => (name, article),
            };
        let proper = name.starts_with(char::is_uppercase);
        let head = name[..head_end(name)].rsplit(' ').next().unwrap_or(name).to_lowercase();
        let ends_plural = head.ends_with('s') && !["ss", "us", "is"].iter().any(|end| head.ends_with(end));
        let counted_singly = matches!(article, Some(Article::A | Article::An));
        let plural =
            plural.unwrap_or(ends_plural && !proper && !counted_singly && !SINGULAR.contains(&head.as_str()));
        let article = article.unwrap_or(match () {
            () if proper => Article::None,
            () if plural || UNCOUNTED.contains(&head.as_str()) => Article::Some,
            () if starts_with_vowel_sound(&name.to_lowercase()) => Article::An,
            () => Article::A,
        });
        Self { name: name.into(), article, plural }
    }

    pub fn proper(name: &str) -> Self {
        Self { name: name.into(), article: Article::None, plural: false }
    }

    pub fn definite(&self) -> String {
        if self.article == Article::None { self.name.clone() } else { format!("the {}", self.name) }
    }

    pub fn indefinite(&self) -> String {
        match self.article {
            Article::A => format!("a {}", self.name),
            Article::An => format!("an {}", self.name),
            Article::Some => format!("some {}", self.name),
            Article::The | Article::None => self.definite(),
        }
    }

    /// Several of them: "three loaves of bread".
    pub fn counted(&self, count: usize) -> String {
        const NUMBERS: [&str; 11] =
            ["two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven", "twelve"];
        if count < 2 || !matches!(self.article, Article::A | Article::An) {
            return self.indefinite();
        }
        let (head, tail) = self.name.split_at(head_end(&self.name));
        let irregular = [
            ("knife", "knives"),
            ("loaf", "loaves"),
            ("leaf", "leaves"),
            ("shelf", "shelves"),
            ("tooth", "teeth"),
            ("foot", "feet"),
            ("mouse", "mice"),
            ("goose", "geese"),
            ("wolf", "wolves"),
            ("child", "children"),
            ("woman", "women"),
            ("tato", "tatoes"),
            ("mato", "matoes"),
            // Other nouns in "o" take a plain "s", though verbs do not.
            ("o", "os"),
        ];
        let many =
            irregular.iter().find_map(|(one, many)| Some(format!("{}{many}", head.strip_suffix(one)?)));
        let number = NUMBERS.get(count - 2).map_or_else(|| count.to_string(), |word| (*word).into());
        format!("{number} {}{tail}", many.unwrap_or_else(|| with_s(head)))
    }
}

/// Where the word that carries the number ends: "key" in "key to the cellar".
fn head_end(name: &str) -> usize {
    [" of ", " to ", " for ", " with ", " in ", " on ", " from "]
        .iter()
        .filter_map(|word| name.find(word))
        .min()
        .unwrap_or(name.len())
}

fn starts_with_vowel_sound(name: &str) -> bool {
    let starts = |beginnings: &[&str]| beginnings.iter().any(|beginning| name.starts_with(beginning));
    starts(SILENT_H)
        || starts(&["unid", "unim", "unin"])
        || (name.starts_with(|c| "aeiouàâäéèêëíîïóôöúü8".contains(c)) && !starts(SOUNDED_AS_CONSONANT))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spelling_decides_the_article_unless_the_pack_states_it() {
        let names = [
            "The Blue Ledger",
            "apple",
            "hourglass",
            "water",
            "scissors",
            "unicorn",
            "box of pins",
            "the sun",
        ];
        assert_eq!(
            names.map(|name| Noun::new(name, None, None).indefinite()).join(", "),
            "The Blue Ledger, an apple, an hourglass, some water, some scissors, a unicorn, a box of pins, the sun"
        );
        assert_eq!(Noun::new("X-ray", Some(Article::An), None).indefinite(), "an X-ray");
        assert_eq!(Noun::new("loaf of bread", None, None).counted(3), "three loaves of bread");
    }
}
