import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, openSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { setTimeout as pause } from 'node:timers/promises';
import { toolPath } from '../bench/harness/tools.js';
import { atExit, scratchFolder } from '../scratch.js';
import { freePorts } from './free-ports.js';

export interface StandaloneCluster {
  readonly master: string;
  /** What spark-submit needs. It is then found through SPARK_HOME. */
  readonly env: Record<string, string>;
  /** Holds the logs of the master, the workers and their executors. */
  readonly folder: string;
  readonly workers: readonly ChildProcess[];
  stop(): Promise<void>;
}

interface ClusterOptions {
  /** Of each worker, and so of its one executor. */
  readonly memory?: string;
  /** For every Java process. */
  readonly javaOptions?: string;
}

function sparkEnvironment(folder: string): Record<string, string> {
  const python = toolPath('spark', 'python');
  const lib = join(dirname(python), '../lib');
  const version = readdirSync(lib).findLast((name) => /^python3\.\d\d$/.test(name))!;
  return {
    PATH: process.env.PATH!,
    JAVA_HOME: join(lib, 'jvm'),
    SPARK_HOME: join(lib, version, 'site-packages/pyspark'),
    SPARK_CONF_DIR: join(folder, 'conf'),
    SPARK_LOCAL_IP: '127.0.0.1',
    SPARK_LOCAL_DIRS: join(folder, 'local'),
    PYSPARK_PYTHON: python,
  };
}

/** Starts a master and two workers of one core each, on loopback, and resolves once they know each other. */
export async function startSpark({ memory = '1g', javaOptions }: ClusterOptions = {}): Promise<StandaloneCluster> {
  const folder = scratchFolder('spark');
  const env = { ...sparkEnvironment(folder), ...(javaOptions && { JDK_JAVA_OPTIONS: javaOptions }) } as Record<
    string,
    string
  >;
  const [port, ...pages] = await freePorts(4);
  const master = `spark://127.0.0.1:${port}`;
  mkdirSync(env.SPARK_CONF_DIR);
  // The pages of a master and a worker cannot be switched off.
  const defaults = {
    'spark.master.rest.enabled': false,
    'spark.ui.enabled': false,
    'spark.driver.host': '127.0.0.1',
    'spark.driver.bindAddress': '127.0.0.1',
    'spark.executor.memory': memory,
  };
  const lines = Object.entries(defaults).map(([key, value]) => `${key} ${value}\n`);
  writeFileSync(join(env.SPARK_CONF_DIR, 'spark-defaults.conf'), lines.join(''));

  const start = (name: string, role: string, host: string, page: number, ...words: string[]): ChildProcess => {
    const log = openSync(join(folder, `${name}.log`), 'w');
    const all = [`org.apache.spark.deploy.${role}`, '--host', host, '--webui-port', String(page), ...words];
    // Each leads a process group, which its executors join.
    return spawn(join(env.SPARK_HOME, 'bin/spark-class'), all, {
      cwd: folder,
      env,
      detached: true,
      stdio: ['ignore', log, log],
    });
  };
  const leader = start('master', 'master.Master', '127.0.0.1', pages[0], '--port', String(port));
  const all = [leader];
  const kill = (): void => {
    for (const child of all) if (child.exitCode === null && !child.signalCode) process.kill(-child.pid!, 'SIGKILL');
  };
  atExit(kill);
  const logged = async (pattern: RegExp, times: number): Promise<void> => {
    for (const deadline = Date.now() + 120_000; ; await pause(100)) {
      const log = readFileSync(join(folder, 'master.log'), 'utf8');
      if ((log.match(pattern) ?? []).length >= times) return;
      if (leader.exitCode === null && Date.now() < deadline) continue;
      kill();
      throw new Error(`Spark did not start:\n${log.slice(-2000)}`);
    }
  };

  // A worker that finds no master waits for many seconds before it tries again.
  await logged(/started service 'sparkMaster'/g, 1);
  // Spark never speculates on the host of the first attempt, so the two know this one by different names.
  const workers = [1, 2].map((n) =>
    start(
      `worker${n}`,
      'worker.Worker',
      n === 1 ? '127.0.0.1' : 'localhost',
      pages[n],
      '-c',
      '1',
      '-m',
      memory,
      '-d',
      join(folder, `worker${n}`),
      master,
    ),
  );
  all.push(...workers);
  const exits = all.map((child) => once(child, 'exit'));
  await logged(/Registering worker/g, 2);
  return { master, env, folder, workers, stop: async () => void (kill(), await Promise.all(exits)) };
}
