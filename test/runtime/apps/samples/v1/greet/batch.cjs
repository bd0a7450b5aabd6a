'use strict'; const __bundleUrl = require('node:url').pathToFileURL(__filename).href;
"use strict";
var __defProp = Object.defineProperty;
var __getOwnPropDesc = Object.getOwnPropertyDescriptor;
var __getOwnPropNames = Object.getOwnPropertyNames;
var __hasOwnProp = Object.prototype.hasOwnProperty;
var __export = (target, all) => {
  for (var name in all)
    __defProp(target, name, { get: all[name], enumerable: true });
};
var __copyProps = (to, from, except, desc) => {
  if (from && typeof from === "object" || typeof from === "function") {
    for (let key of __getOwnPropNames(from))
      if (!__hasOwnProp.call(to, key) && key !== except)
        __defProp(to, key, { get: () => from[key], enumerable: !(desc = __getOwnPropDesc(from, key)) || desc.enumerable });
  }
  return to;
};
var __toCommonJS = (mod) => __copyProps(__defProp({}, "__esModule", { value: true }), mod);
var __decorateClass = (decorators, target, key, kind) => {
  var result = kind > 1 ? void 0 : kind ? __getOwnPropDesc(target, key) : target;
  for (var i = decorators.length - 1, decorator; i >= 0; i--)
    if (decorator = decorators[i])
      result = (kind ? decorator(target, key, result) : decorator(result)) || result;
  if (kind && result) __defProp(target, key, result);
  return result;
};

// (exports)
var exports_exports = {};
__export(exports_exports, {
  App: () => Greet
});
module.exports = __toCommonJS(exports_exports);

// greet.ts
var import_run = require("sumida/run");
var Greet = class extends import_run.EmbeddedApp {
  constructor(name) {
    super();
    this.name = name;
  }
  name;
  count = 1;
  /** Repeats the greeting. */
  times(count) {
    this.count = count;
  }
  execute(job) {
    for (let done = 0; done < this.count; done++) job.print(`Hello, ${this.name}`);
  }
};
Greet = __decorateClass([
  (0, import_run.Alias)({ value: "greet" })
], Greet);
// Annotate the CommonJS export names for ESM import in node:
0 && (module.exports = {
  App
});
//# sourceMappingURL=batch.cjs.map
