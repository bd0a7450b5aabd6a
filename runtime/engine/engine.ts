import type { Engine, EngineOptions } from './api.js';

export function createEngine(_options: EngineOptions): Engine {
  throw new Error('The engine is not built yet.');
}
