//! Compiles a role's conditions into the rules that the standard library's actions read.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use troupe_diagnostics::KeyPath;
use troupe_logic::{Clause, Name, Term};
use troupe_model::is_default;
use troupe_vocabulary::{Compiler, Reader};

/// A role. With no `lasts` and no `until`, it is held for good.
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct RoleSpec {
    /// What must be true of `Who` to take it up, and to keep it.
    #[serde(skip_serializing_if = "is_default")]
    pub needs: Option<String>,
    /// The condition under which `Who` leaves it behind.
    #[serde(skip_serializing_if = "is_default")]
    pub until: Option<String>,
    /// The ticks after which it passes. Whoever was taught its duties can take it up again.
    #[serde(skip_serializing_if = "is_default")]
    pub lasts: Option<u32>,
}

impl RoleSpec {
    /// Syntax errors are passed over here, and reported by [`Self::check`].
    pub(super) fn rules(&self, role: &Name) -> Vec<Clause> {
        let goal = |name: &str| Term::new(name, [Term::var("Who"), role.into()]);
        let parsed = |text: &Option<String>| text.as_ref()?.parse::<Term>().ok();
        let bars = [parsed(&self.needs).map(|needs| Term::new("not", [needs])), parsed(&self.until)];

        let mut rules: Vec<[Term; 2]> = bars.into_iter().flatten().map(|bar| [goal("unfit"), bar]).collect();
        if !rules.is_empty() {
            rules.push([goal("lapsed"), Term::all([goal("role"), goal("unfit")])]);
        }
        if let Some(ticks) = self.lasts {
            let began = Term::new("began", [Term::var("Who"), role.into(), Term::var("Since")]);
            let end = Term::new("+", [Term::var("Since"), Term::Int(ticks.into())]);
            let is_over = Term::new(">=", [Term::atom("tick"), end]);
            rules.push([goal("passing"), goal("role")]);
            rules.push([goal("lapsed"), Term::all([goal("role"), began, is_over])]);
        }
        rules.into_iter().filter_map(|rule| Clause::from_term(&Term::new(":-", rule)).ok()).collect()
    }

    pub(super) fn check(&self, compiler: &mut Compiler<'_>, role: &Name) {
        let path = KeyPath::of(&["role", role]);
        compiler.id(&path, role);
        compiler.condition(&path.key("needs"), self.needs.as_deref(), Reader::World);
        compiler.condition(&path.key("until"), self.until.as_deref(), Reader::World);
        if let Some(ticks) = self.lasts {
            compiler.mistakes.check_range(&path.key("lasts"), ticks, 1..=u32::MAX.into());
        }
    }
}
