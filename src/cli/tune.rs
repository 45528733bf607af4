//! `docsort tune`.

#[derive(clap::Args)]
pub struct Args {}

pub fn run(_: Args, _: &super::options::Global) -> anyhow::Result<super::output::Outcome> {
    anyhow::bail!("not built yet")
}
