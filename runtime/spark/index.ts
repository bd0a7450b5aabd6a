import { join } from 'node:path';
import type { Settings } from '../config/settings.js';
import { findSubmit, type SparkSettings } from '../config/spark-settings.js';
import type { Cluster } from '../engine/schedule/stages.js';
import { newRunId } from '../history/journal.js';
import { SparkCluster } from './cluster.js';
import { SparkDriver } from './driver.js';

/** Refuses at once if Spark is not installed. Nothing is submitted until a jobflow needs it. */
export function openSpark({ s3, home }: Settings, given: SparkSettings): Cluster {
  const spark = { ...given, submit: findSubmit(given) };
  return new SparkCluster(
    { s3, spark },
    (batch) => new SparkDriver(spark, batch, join(home, 'spark', batch, `${newRunId()}.log`)),
  );
}
