use adl_runner::{Gate, Run};

pub(crate) fn judge(_run: &mut Run) -> anyhow::Result<Gate> {
    anyhow::bail!("the review contract is not built yet")
}
