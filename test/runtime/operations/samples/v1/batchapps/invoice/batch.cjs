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
var __decorateParam = (index, decorator) => (target, key) => decorator(target, key, index);

// (exports)
var exports_exports = {};
__export(exports_exports, {
  Invoice: () => Invoice,
  InvoiceBatch: () => InvoiceBatch,
  Steps: () => Steps
});
module.exports = __toCommonJS(exports_exports);

// batches.ts
var import_node_fs = require("node:fs");
var import_sumida = require("sumida");
var Item = class {
  name;
  amount;
};
Item = __decorateClass([
  import_sumida.Model
], Item);
var Total = class {
  amount;
};
Total = __decorateClass([
  import_sumida.Model
], Total);
var Steps = class {
  obey(item) {
    const [order, ...words] = item.name.split(" ");
    if (order === "throw") throw new Error(`Cannot take ${words.join(" ")}`);
    if (order === "say") import_sumida.Report.warn(words.join(" "));
    if (order === "meet") {
      (0, import_node_fs.writeFileSync)(words[0], "");
      while (!(0, import_node_fs.existsSync)(words[1])) ;
    }
  }
  total(items2) {
    return { amount: items2.sum("amount") };
  }
  showArguments(items2, out) {
    import_sumida.Report.info(`arg1=${import_sumida.BatchContext.get("arg1")} arg2=${import_sumida.BatchContext.get("arg2")} note=${import_sumida.BatchContext.get("note")}`);
    import_sumida.Report.info(`in ${import_sumida.BatchContext.get("batch_id")}/${import_sumida.BatchContext.get("flow_id")}`);
    for (const item of items2) out.add(item);
  }
  number(last, items2, numbered, next) {
    let counter = 0;
    for (const { amount } of last) counter = amount;
    for (const { name } of items2) numbered.add({ name, amount: ++counter });
    next.add({ amount: counter });
  }
};
__decorateClass([
  import_sumida.Update
], Steps.prototype, "obey", 1);
__decorateClass([
  import_sumida.Summarize,
  __decorateParam(0, (0, import_sumida.Key)({ group: [] }))
], Steps.prototype, "total", 1);
__decorateClass([
  import_sumida.GroupSort,
  __decorateParam(0, (0, import_sumida.Key)({ group: [] }))
], Steps.prototype, "showArguments", 1);
__decorateClass([
  import_sumida.CoGroup,
  __decorateParam(0, (0, import_sumida.Key)({ group: [] })),
  __decorateParam(1, (0, import_sumida.Key)({ group: [] }))
], Steps.prototype, "number", 1);
var items = (0, import_sumida.csv)({ basePath: "in", resourcePattern: "items.csv" });
var Copy = class extends import_sumida.FlowDescription {
  describe() {
    this.target.add((0, import_sumida.operators)(Steps).obey(this.source));
  }
};
var Named = class extends import_sumida.FlowDescription {
  source;
  target;
  describe() {
    this.target.add((0, import_sumida.operators)(Steps).showArguments(this.source));
  }
};
__decorateClass([
  (0, import_sumida.Import)(items)
], Named.prototype, "source", 2);
__decorateClass([
  (0, import_sumida.Export)((0, import_sumida.csv)({ basePath: "result/error/${arg1}", resourcePattern: "$<arg2>.csv" }))
], Named.prototype, "target", 2);
Named = __decorateClass([
  (0, import_sumida.JobFlow)({ name: "main" })
], Named);
var NamedBatch = class extends import_sumida.BatchDescription {
  describe() {
    this.run(Named).soon();
  }
};
NamedBatch = __decorateClass([
  (0, import_sumida.Batch)({ name: "named", comment: "Names its output" }),
  (0, import_sumida.Parameter)({ key: "date", comment: "Business date", type: import_sumida.PlainDate, default: "2026-04-01" }),
  (0, import_sumida.Parameter)({ key: "region", pattern: /east|west/i, required: false }),
  (0, import_sumida.Parameter)({ key: "limit", type: import_sumida.Int, required: false })
], NamedBatch);
var Publish = class extends import_sumida.FlowDescription {
  source;
  copy;
  parts;
  total;
  describe() {
    const op = (0, import_sumida.operators)(Steps);
    const checked = op.obey(this.source);
    this.copy.add(checked);
    this.parts.add(checked);
    this.total.add(op.total(checked));
  }
};
__decorateClass([
  (0, import_sumida.Import)(items)
], Publish.prototype, "source", 2);
__decorateClass([
  (0, import_sumida.Export)((0, import_sumida.csv)({ basePath: "a", resourcePattern: "items.csv", deletePatterns: ["old-*.csv", "archive"] }))
], Publish.prototype, "copy", 2);
__decorateClass([
  (0, import_sumida.Export)((0, import_sumida.csv)({ basePath: "a", resourcePattern: "part-*.csv" }))
], Publish.prototype, "parts", 2);
__decorateClass([
  (0, import_sumida.Export)((0, import_sumida.csv)({ basePath: "b", resourcePattern: "total.csv" }))
], Publish.prototype, "total", 2);
Publish = __decorateClass([
  (0, import_sumida.JobFlow)({ name: "main" })
], Publish);
var PublishBatch = class extends import_sumida.BatchDescription {
  describe() {
    this.run(Publish).soon();
  }
};
PublishBatch = __decorateClass([
  (0, import_sumida.Batch)({ name: "publish" })
], PublishBatch);
var Move = class extends Copy {
  source;
  target;
};
__decorateClass([
  (0, import_sumida.Import)((0, import_sumida.csv)({ basePath: "${from}", resourcePattern: "${file}.csv" }))
], Move.prototype, "source", 2);
__decorateClass([
  (0, import_sumida.Export)((0, import_sumida.csv)({ basePath: "${to}", resourcePattern: "${as}.csv" }))
], Move.prototype, "target", 2);
Move = __decorateClass([
  (0, import_sumida.JobFlow)({ name: "main" })
], Move);
var CopyBatch = class extends import_sumida.BatchDescription {
  describe() {
    this.run(Move).soon();
  }
};
CopyBatch = __decorateClass([
  (0, import_sumida.Batch)({ name: "copy" }),
  (0, import_sumida.Parameter)({ key: "from", default: "in" }),
  (0, import_sumida.Parameter)({ key: "file", default: "items" }),
  (0, import_sumida.Parameter)({ key: "to", default: "out" }),
  (0, import_sumida.Parameter)({ key: "as", default: "items" })
], CopyBatch);
var First = class extends Copy {
  source;
  target;
};
__decorateClass([
  (0, import_sumida.Import)((0, import_sumida.csv)({ basePath: "in", resourcePattern: "item*.csv" }))
], First.prototype, "source", 2);
__decorateClass([
  (0, import_sumida.Export)((0, import_sumida.csv)({ basePath: "work", resourcePattern: "${stamp}.csv" }))
], First.prototype, "target", 2);
First = __decorateClass([
  (0, import_sumida.JobFlow)({ name: "first" })
], First);
var Second = class extends Copy {
  source;
  target;
};
__decorateClass([
  (0, import_sumida.Import)((0, import_sumida.csv)({ basePath: "in", resourcePattern: "second.csv" }))
], Second.prototype, "source", 2);
__decorateClass([
  (0, import_sumida.Export)((0, import_sumida.csv)({ basePath: "side", resourcePattern: "second.csv" }))
], Second.prototype, "target", 2);
Second = __decorateClass([
  (0, import_sumida.JobFlow)({ name: "second" })
], Second);
var Third = class extends Copy {
  source;
  target;
};
__decorateClass([
  (0, import_sumida.Import)((0, import_sumida.csv)({ basePath: "work", resourcePattern: "${stamp}.csv" }))
], Third.prototype, "source", 2);
__decorateClass([
  (0, import_sumida.Export)((0, import_sumida.csv)({ basePath: "out", resourcePattern: "third.csv" }))
], Third.prototype, "target", 2);
Third = __decorateClass([
  (0, import_sumida.JobFlow)({ name: "third" })
], Third);
var ThreeBatch = class extends import_sumida.BatchDescription {
  describe() {
    this.run(Third).after(this.run(Second).after(this.run(First).soon()));
  }
};
ThreeBatch = __decorateClass([
  (0, import_sumida.Batch)({ name: "three" }),
  (0, import_sumida.Parameter)({ key: "stamp", default: () => `s${process.hrtime.bigint()}` })
], ThreeBatch);
var PairBatch = class extends import_sumida.BatchDescription {
  describe() {
    this.run(First).soon();
    this.run(Second).soon();
  }
};
PairBatch = __decorateClass([
  (0, import_sumida.Batch)({ name: "pair" }),
  (0, import_sumida.Parameter)({ key: "stamp", default: "first" })
], PairBatch);
var Stubborn = class extends Copy {
  source;
  target;
};
__decorateClass([
  (0, import_sumida.Import)(items)
], Stubborn.prototype, "source", 2);
__decorateClass([
  (0, import_sumida.Export)((0, import_sumida.csv)({ basePath: "out", resourcePattern: "items.csv" }))
], Stubborn.prototype, "target", 2);
Stubborn = __decorateClass([
  (0, import_sumida.JobFlow)({ name: "main", retry: { attempts: 3, delaySeconds: 0.01 } })
], Stubborn);
var StubbornBatch = class extends import_sumida.BatchDescription {
  describe() {
    this.run(Stubborn).soon();
  }
};
StubbornBatch = __decorateClass([
  (0, import_sumida.Batch)({ name: "stubborn", strict: false })
], StubbornBatch);
var Invoice = class extends import_sumida.FlowDescription {
  source;
  last;
  invoices;
  describe() {
    const [numbered, next] = (0, import_sumida.operators)(Steps).number(this.last.previous, this.source);
    this.invoices.add(numbered);
    this.last.next.add(next);
  }
};
__decorateClass([
  (0, import_sumida.Import)(items)
], Invoice.prototype, "source", 2);
__decorateClass([
  (0, import_sumida.State)((0, import_sumida.csv)({ basePath: "state", resourcePattern: "last.csv" }), { generation: "${date}" })
], Invoice.prototype, "last", 2);
__decorateClass([
  (0, import_sumida.Export)((0, import_sumida.csv)({ basePath: "out", resourcePattern: "${date}.csv" }))
], Invoice.prototype, "invoices", 2);
Invoice = __decorateClass([
  (0, import_sumida.JobFlow)({ name: "main" })
], Invoice);
var InvoiceBatch = class extends import_sumida.BatchDescription {
  describe() {
    this.run(Invoice).soon();
  }
};
InvoiceBatch = __decorateClass([
  (0, import_sumida.Batch)({ name: "invoice" }),
  (0, import_sumida.Parameter)({ key: "date", type: import_sumida.PlainDate })
], InvoiceBatch);
// Annotate the CommonJS export names for ESM import in node:
0 && (module.exports = {
  Invoice,
  InvoiceBatch,
  Steps
});
//# sourceMappingURL=batch.cjs.map
