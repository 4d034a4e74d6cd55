import manifest from '../../../package.json' with { type: 'json' };
import { asProber, requirePrograms } from '../../lifecycle/start/programs.ts';
import { ABILITIES, ALL_ABILITIES, holdsPolicy, lacking } from '../../qwen/dialects/abilities.ts';
import { proveInstalled } from '../../qwen/launch/compatibility.ts';
import { requireTmux } from '../../tmux/tmux.ts';
import { catchingSignals, processCaller } from '../caller.ts';
import { print, printJson, table } from '../output.ts';

/** Proves the installed qwen again. The report names no path, so that it can go into a bug report as it is. */
export async function reportProbe(json: boolean | undefined): Promise<void> {
  const caller = catchingSignals(processCaller(), 'Nothing that this command started is left running.');
  const qwen = await requirePrograms(caller);
  const startedAt = Date.now();
  const { build, proof } = await proveInstalled(qwen, asProber(caller), { again: true });
  const untried = !build || lacking(proof, 'mirror').length > 0 ? 'skip' : 'ok';
  const abilities = ALL_ABILITIES.map((name) => {
    const { need, words } = ABILITIES[name];
    const fault = proof.faults[name] ?? null;
    return { name, need, status: fault ? (need === 'convenience' ? 'warn' : 'fail') : untried, words, fault };
  });
  const setUp = {
    qwen: qwen.version ?? null,
    build: build?.digest ?? null,
    omni_qwen: manifest.version,
    node: process.versions.node,
    tmux: await requireTmux(caller.env),
    platform: `${process.platform} ${process.arch}`,
    seconds: Math.round((Date.now() - startedAt) / 1000),
  };
  const ok = holdsPolicy(proof);
  if (!ok) process.exitCode = 1;
  if (json) return printJson({ ok, ...setUp, abilities, dialect: proof.dialect });
  const listed = (fields: object) => table(Object.entries(fields).map(([name, value]) => [name, String(value)]));
  const found = table(
    abilities.map(({ status, need, words, fault }) => [status, need, fault ? `${words}: ${fault}` : words]),
  );
  const verdict = ok ? 'A policy holds on this qwen.' : 'No policy can hold on this qwen.';
  print([listed(setUp), found, listed(proof.dialect), verdict].join('\n\n'));
}
