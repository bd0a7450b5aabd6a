import { Command } from 'commander';
import { defineExplain } from './commands/explain.js';
import { defineHistory, defineReport } from './commands/history.js';
import { defineList } from './commands/list.js';
import { defineRun } from './commands/run.js';
import { defineState } from './commands/state.js';
import { defineTransaction } from './commands/transaction.js';
import { configure, main } from './program.js';

const program = configure(new Command('sumida')).description('Runs compiled batches, and shows what they are and did.');
defineRun(program.command('run'));
defineList(program.command('list'));
defineExplain(program.command('explain'));
defineHistory(program.command('history'));
defineReport(program.command('report'));
defineTransaction(program.command('transaction'));
defineState(program.command('state'));
void main(program);
