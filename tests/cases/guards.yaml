# maxChangePercent.
- name: moves of just the limit pass, as do values that come and go
  config: &guarded {guards: {maxChangePercent: {price: 30, Width: 10}}}
  before: &first ["sku,name,price,width\nA,a,0.1,100 mm\nB,b,-10,\nC,c,0,\nD,d,5,\n"]
  csv: "sku,price,width\nA,0.13,11 cm\nB,-7,5 m\nC,0.00,\nD,,\n"
  counts: {updated: 3}
- name: a fall just past the limit is held
  config: *guarded
  before: *first
  csv: "sku,price\nD,3.49\n"
  status: AWAITING_REVIEW
  some: {D: {price: 5}}
- name: any move from zero is held
  config: *guarded
  before: *first
  csv: "sku,price\nC,0.01\n"
  status: AWAITING_REVIEW
- name: a measurement is guarded in its stored unit
  config: *guarded
  before: *first
  csv: "sku,width\nA,100 cm\n"
  status: AWAITING_REVIEW
- name: a guard that names no property holds the load instead of guarding nothing
  config: {guards: {maxChangePercent: {prise: 30}}}
  csv: "sku,name,price\nA,a,1\n"
  status: AWAITING_REVIEW
- name: a held load can be approved
  config: *guarded
  before: ["sku,name,price\nA,a,1\n", {csv: "sku,price\nA,9\n", held: []}]
  approve: 2
  entities: {A: {price: 9}}
