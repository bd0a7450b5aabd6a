import { Command } from 'commander';
import { defineList } from './commands/list.js';
import { defineRun } from './commands/run.js';
import { configure, main } from './program.js';

const program = configure(new Command('sumida')).description('Runs compiled batches, and shows what they are and did.');
defineRun(program.command('run'));
defineList(program.command('list'));
void main(program);
