//! Optimises a model file, and counts the rules that fire.
mod regraft;

use std::collections::BTreeMap;

fn main() -> Result<(), String> {
    let arguments: Vec<String> = std::env::args().collect();
    let [_, input, output, sources @ ..] = arguments.as_slice() else {
        return Err("usage: optimise IN OUT [RULES]...".into());
    };
    let mut rules = regraft::Rules::new()?;
    for source in sources {
        rules.add(source)?;
    }
    let mut graph = regraft::Graph::read(&rules, input)?;
    let mut counts = BTreeMap::<String, usize>::new();
    graph.rewrite(&rules, &mut |rule| *counts.entry(rule.into()).or_default() += 1)?;
    graph.write(output)?;
    for (rule, count) in counts {
        println!("{count} {rule}");
    }
    Ok(())
}
