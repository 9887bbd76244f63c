package method

// frozenHashes holds the graph hashes that the keys of stored and shipped runs contain. Never change an entry.
var frozenHashes = map[variant]string{
	{"der", paper}:                   "ef0fec64d2c7eb74477a9a8e4a68976790447fcc34622178780418dee20fb2fa",
	{"sder", paper}:                  "ebc9ce8e49e4a7ff00cf3e3ce5c53f3cb0aabd9ff22d1f0ee30d9016a32ae09a",
	{"cqr", paper}:                   "fd0f6cd0191c9e788682cc340f570ebb42f75fad669fce7cda117b9f166b371d",
	{"de-beta-0", paper}:             "04eca6161473bda2935aef4dabaacb3ae968159a6347b96e7bfbaded7a5b7838",
	{"de", paper}:                    "e43c4a311a71a9f1a532a1bf102665f77d36ff49dc953aa933abf775cfc98fba",
	{"de-beta-1", paper}:             "ef76b5cf2396ac387ff18ad4b479142bd2f66c00a6c70f6629d520d2dff811fb",
	{"de-beta-linear-1-0", paper}:    "22e6180d5883c47f2a7c3b077a86585b287e36b3f49ca5302d1daf3ed49e14a1",
	{"de-beta-step-1-0.5", paper}:    "264112762393586025c2816f8655c266039f27bd7418ad5e1e4c0058c6540086",
	{"de-beta-step-1-0", paper}:      "99b36b0d6c8b954637f0474d44ae83a2a4623ddcd3bb8d8f990981ba6ad5e9de",
	{"der", standard}:                "83c24ad42546bfc7aec0da1714c5ee68a5cfda0413232f66be697af0b53d6001",
	{"sder", standard}:               "ba6d747d4b4a7c43d3e317e72b39b9787ba6ddee42b522bae20a601828d06f7c",
	{"cqr", standard}:                "fd0f6cd0191c9e788682cc340f570ebb42f75fad669fce7cda117b9f166b371d",
	{"de-beta-0", standard}:          "21faaf5693c76924edf897233904be377e6b2ed6ab3691d65b244dd5ce9750cd",
	{"de", standard}:                 "45e5f78034159387a4479c7c80ed0e03b730191fecb8a1c9ae60e22fecb2b920",
	{"de-beta-1", standard}:          "e3d27044c78f88f0334402c1dc43da01600a84f2d28bebca23f557ce099c23ab",
	{"de-beta-linear-1-0", standard}: "c47ce479ec73f6612ff9ab4cec3ccdb6257b92cfc07796c223601434f8e6cc19",
	{"de-beta-step-1-0.5", standard}: "04989311833c4781089a97307dc044944b48c86cca0ca2424f9a851d2af0096b",
	{"de-beta-step-1-0", standard}:   "ac057b2ab5df6b30bd4e45eaf14560372c36af991e1c7e995f22110926c30f24",
}

// frozenChecksums holds computeChecksum of each built-in method as released.
var frozenChecksums = map[variant]float64{
	{"cqr", paper}:        124.79995,
	{"cqr", standard}:     124.79995,
	{"de", paper}:         95.515491,
	{"de", standard}:      123.37665,
	{"der", paper}:        211.57522,
	{"der", standard}:     192.09141,
	{"mixture", paper}:    305.38166,
	{"mixture", standard}: 328.16135,
	{"sder", paper}:       251.21401,
	{"sder", standard}:    236.42549,
}

var paper, standard = PaperParametrisation, StandardParametrisation
