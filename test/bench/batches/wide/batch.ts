import {
  Batch,
  BatchDescription,
  csv,
  Export,
  FlowDescription,
  Import,
  JobFlow,
  Model,
  Branch,
  Key,
  operators,
  stop,
  Summarize,
  type Decimal,
  type Group,
  type PlainDate,
  type In,
  type Int,
  type Out,
} from 'sumida';

/** The file has a hundred columns. A model need only name those that it uses. */
@Model
export class Policy {
  branch!: string;
  status!: 'ACTIVE' | 'LAPSED';
  premium!: Decimal;
  renewsOn!: PlainDate;
}

@Model
export class BranchRenewals {
  branch!: string;
  policies!: Int;
  premium!: Decimal;
  firstRenewal!: PlainDate;
}

export class PolicyOperators {
  @Branch
  byStatus(policy: Policy): 'active' | 'lapsed' {
    return policy.status === 'ACTIVE' ? 'active' : 'lapsed';
  }

  @Summarize
  byBranch(@Key('branch') policies: Group<Policy>): BranchRenewals {
    return {
      branch: policies.any('branch'),
      policies: policies.count(),
      premium: policies.sum('premium'),
      firstRenewal: policies.min('renewsOn'),
    };
  }
}

@JobFlow({ name: 'renewals' })
export class Renewals extends FlowDescription {
  @Import(csv({ basePath: 'policies', resourcePattern: 'policies.csv' })) policies!: In<Policy>;
  @Export(csv({ basePath: 'result', resourcePattern: 'renewals.csv' })) renewals!: Out<BranchRenewals>;

  describe(): void {
    const op = operators(PolicyOperators);
    const { active, lapsed } = op.byStatus(this.policies);
    this.renewals.add(op.byBranch(active));
    stop(lapsed);
  }
}

@Batch({ name: 'bench.wide', comment: 'Premiums of active policies, by branch' })
export class RenewalsBatch extends BatchDescription {
  describe(): void {
    this.run(Renewals).soon();
  }
}
