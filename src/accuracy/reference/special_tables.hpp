// Made by scripts/special_tables.py.
#pragma once

#include "accuracy/reference/double_double.hpp"
#include "accuracy/reference/fit.hpp"
#include "base/portable.hpp"

namespace assay::accuracy::fits {

ASSAY_HOST_DEVICE constexpr Dd root_two() { return {0x1.6a09e667f3bcdp+0, -0x1.bdd3413b26456p-54}; }
ASSAY_HOST_DEVICE constexpr Dd half_root_pi() { return {0x1.c5bf891b4ef6bp-1, -0x1.618f13eb7ca89p-55}; }
ASSAY_HOST_DEVICE constexpr Dd log_root_two_pi() { return {0x1.d67f1c864beb5p-1, -0x1.65b5a1b7ff5dfp-55}; }
ASSAY_HOST_DEVICE constexpr Dd euler() { return {0x1.2788cfc6fb619p-1, -0x1.6cb90701fbfabp-58}; }

// erf(x)/x, for x^2 from 0 to 0.25, to 2^-84 of itself.
ASSAY_HOST_DEVICE inline const Fit<7, 6>& erf() {
  static const Fit<7, 6> fit = {{{0x1.15446b34ed348p+0, 0x1.dfea5ace2546dp-54},
                                 {-0x1.658407f4c04c0p-2, -0x1.77ed0118db291p-57},
                                 {0x1.a6db683de1276p-4, -0x1.cc848654b9331p-59},
                                 {-0x1.8f7e682c96cdcp-6, 0x1.5bd41aaacfb99p-61},
                                 {0x1.35219bf04bdf8p-8, -0x1.10c2d1a7e649fp-62},
                                 {-0x1.93403af727acfp-11, -0x1.b1823fb08c3d4p-67},
                                 {0x1.c5c5703cefec3p-14, -0x1.db5cf7d124ea2p-68}},
                                {0.125,
                                 {-0x1.c08f4dafee63ep-17, 0x1.8b2b74c481f2cp-20, -0x1.39e3c9983e1d3p-23,
                                  0x1.c5eb2b52bb262p-27, -0x1.2d3c51801ce3ep-30, 0x1.713bb76e13125p-34}}};
  return fit;
}

// erfcx(x)/t, for t = 4/(4 + x) from 0 to 1, to 2^-84 of itself.
ASSAY_HOST_DEVICE inline const Fit<9, 8>& erfcx(double near) {
  static const Fit<9, 8> pieces[] = {
      {{{0x1.341478511b20bp-3, 0x1.43f67f557f51cp-57},
        {0x1.4728bb7e9caccp-3, -0x1.333b8894f2f8fp-58},
        {0x1.4efaa7500d032p-3, 0x1.a48d5a29097ccp-57},
        {0x1.497a7664277e6p-3, -0x1.4b96b8ab44025p-57},
        {0x1.35dbff58c0bebp-3, 0x1.a2cf2917d2662p-57},
        {0x1.14f5d2ab1974bp-3, 0x1.39c95f4cb3880p-57},
        {0x1.d2c4b6150aa32p-4, -0x1.c0583f3d42a2bp-59},
        {0x1.6e96134acf15fp-4, 0x1.17e2ef4f9bf68p-62},
        {0x1.07ad2a476f878p-4, -0x1.994df74a780fep-58}},
       {0.0625,
        {0x1.513027271dff7p-5, 0x1.68b612d7351bap-6, 0x1.0ea3c70ba199ep-7, 0x1.1aa57d907f4f4p-13,
         -0x1.9d646b3a72428p-9, -0x1.9af882a7ca73cp-9, -0x1.9942d36c3e7ddp-10, 0x1.cca76c41726d4p-15}}},
      {{{0x1.62efffe707cc7p-3, 0x1.cda85f0590919p-58},
        {0x1.ad27bd37001fbp-3, 0x1.e555283bb1e59p-57},
        {0x1.edfae15c43c18p-3, 0x1.42ba1d6ee27ecp-59},
        {0x1.0d4f7b577a91bp-2, 0x1.c06f1aa424ed0p-56},
        {0x1.1467014f0081ap-2, 0x1.8676203381cd0p-56},
        {0x1.08c3e59c5f0c0p-2, 0x1.0d1dce736f5fbp-57},
        {0x1.d3d1c8eb70b48p-3, 0x1.0f1bd30322de4p-57},
        {0x1.766e7c754847bp-3, 0x1.cadceb54f6b55p-58},
        {0x1.0785f61fe636dp-3, 0x1.be860bf5240b6p-60}},
       {0.1875,
        {0x1.33787c479cb42p-4, 0x1.f97567ee3d5e6p-6, 0x1.f81cce76f6056p-10, -0x1.5b8772282dfc4p-7,
         -0x1.56900d34d0bc1p-7, -0x1.1564270cb0c82p-8, 0x1.b81a1256a107fp-10, 0x1.de0f217a04d24p-9}}},
      {{{0x1.a181644211727p-3, -0x1.b60a68b1f2054p-57},
        {0x1.237ae220faf08p-2, -0x1.2de9f61dde25ep-57},
        {0x1.7c0eb24dc2b17p-2, -0x1.45a53bcc6bbe4p-60},
        {0x1.cbdea389a37dfp-2, -0x1.09811f7877c3fp-56},
        {0x1.0009715610bd0p-1, 0x1.d121be315d6e7p-55},
        {0x1.0352948376ed2p-1, -0x1.3826d0c08b736p-60},
        {0x1.d5948032bd643p-2, -0x1.5669e09d1d397p-58},
        {0x1.71708dee4dfa0p-2, -0x1.e9d9cc9a4af83p-56},
        {0x1.de9f16cb14521p-3, -0x1.aa85abfdb43c2p-58}},
       {0.3125,
        {0x1.bd376c254a62fp-4, 0x1.058689cc89935p-6, -0x1.d4f0aa1d01bf0p-6, -0x1.ef50029291d9fp-6,
         -0x1.5305002508139p-7, 0x1.da9d13d463e69p-8, 0x1.5293e030b04acp-7, 0x1.5f8abb37c8441p-9}}},
      {{{0x1.f85591cd5e7cep-3, 0x1.b7d51c63e0167p-57},
        {0x1.9cc80108478e9p-2, -0x1.57a970e75d621p-56},
        {0x1.3250885b9c772p-1, 0x1.7d36076520953p-57},
        {0x1.9971e8ce4e249p-1, 0x1.45ebf7a589244p-56},
        {0x1.e8084acd4a149p-1, -0x1.5022ddac8ed55p-55},
        {0x1.fedb3d6831c38p-1, 0x1.4390151f1967fp-55},
        {0x1.ca0dcc886dad3p-1, -0x1.807536767a315p-57},
        {0x1.500381203ee7bp-1, 0x1.dcb534a130fbfp-55},
        {0x1.6a897af80bcdbp-2, 0x1.5bad042cf417fp-56}},
       {0.4375,
        {0x1.703eacb88765ep-4, -0x1.d7cab9fbcf502p-5, -0x1.3eea85a06b5d4p-4, -0x1.c05e6c570a482p-6,
         0x1.3649a5a67f1f2p-6, 0x1.83072bca1f23fp-6, 0x1.e35a9f65a32f9p-10, -0x1.81081e447d667p-7}}},
      {{{0x1.3b35b725c71c9p-2, 0x1.55843c899924bp-59},
        {0x1.32b1220caf334p-1, 0x1.289eb41182338p-57},
        {0x1.02bfff5f3fe78p+0, -0x1.7f79dd5601ba6p-54},
        {0x1.792f364cf2bb8p+0, 0x1.2aca947a3e0b0p-54},
        {0x1.d671b460d55aap+0, 0x1.c6eb1931c6b84p-55},
        {0x1.eccbcbc66a155p+0, 0x1.c61942a6aa3e6p-54},
        {0x1.a267a16203108p+0, 0x1.4cfe51c944c36p-55},
        {0x1.0a65e66cf4be6p+0, -0x1.e1655544d19c6p-54},
        {0x1.8c9813f76919dp-2, 0x1.34b518f68d486p-56}},
       {0.5625,
        {-0x1.cb1666b4bf2a5p-5, -0x1.69f6ccee8cc55p-3, -0x1.4840e6cc8e56dp-4, 0x1.0d063b4bc2af2p-5,
         0x1.90cc7795a907ap-5, 0x1.508360a5aabe2p-9, -0x1.709a0bc1086aap-6, -0x1.aeec5981b643bp-8}}},
      {{{0x1.9b87260dc6a86p-2, 0x1.ed5cd0dcca137p-56},
        {0x1.e02663394182ep-1, -0x1.0f357ce648fc2p-55},
        {0x1.c7a2eaeefcb6ep+0, 0x1.424a9ed826f97p-55},
        {0x1.6218188ff2febp+1, -0x1.26be2961809d9p-53},
        {0x1.c0287abdb3a0ep+1, 0x1.974214cc78728p-53},
        {0x1.c4046ddbffe7bp+1, 0x1.22f87513f1afdp-55},
        {0x1.58fa94722332cp+1, 0x1.3f5d7720a3a03p-53},
        {0x1.5980d88237decp+0, -0x1.62dbe9e9a30a6p-55},
        {0x1.70a573a9e8b40p-3, 0x1.03dc33a0fbb6ep-58}},
       {0.6875,
        {-0x1.4b3e8cbc645acp-2, -0x1.d17a0f7642826p-3, 0x1.738ab5da87152p-6, 0x1.8576ff7f78735p-4,
         0x1.0196c8ddc4888p-6, -0x1.2e7d1e2006e2cp-5, -0x1.782611678f535p-7, 0x1.01f4f020e8cfbp-6}}},
      {{{0x1.1b4940111075dp-1, 0x1.4a1c0bdd6dc0ap-56},
        {0x1.8b6c0fc99c1a6p+0, 0x1.6ceff75355607p-54},
        {0x1.9cd290889ff1bp+1, 0x1.760777a48ad1bp-53},
        {0x1.4be37d7778bb1p+2, 0x1.7a0fbe7755fe4p-53},
        {0x1.9bc5b594dc62ep+2, 0x1.5db4726185eadp-52},
        {0x1.803be5f907b76p+2, -0x1.5cc02ac549e94p-55},
        {0x1.f204423b9e1dfp+1, 0x1.cf99202a8f088p-53},
        {0x1.4c6e9744909a1p+0, 0x1.11bc754d93afcp-56},
        {-0x1.4c8b77f1f9aa9p-2, 0x1.de3823c677514p-57}},
       {0.8125,
        {-0x1.1800d271a5556p-1, -0x1.94d21ce07f09ep-4, 0x1.40bf58ff7f002p-3, 0x1.0bd117aaa7417p-4,
         -0x1.947752e9edb04p-5, -0x1.c0fb515e9772ep-6, 0x1.3d7d3b1e49561p-6, 0x1.3e43ddfe1a2ecp-7}}},
      {{{0x1.9e08e79c4ec78p-1, 0x1.58350be70ad6bp-56},
        {0x1.537faa3d88955p+1, 0x1.b20f4cba24053p-54},
        {0x1.79f0a6ac1f3d8p+2, -0x1.696b567f52697p-55},
        {0x1.3019c722d514ap+3, -0x1.e92c6c64174a9p-51},
        {0x1.65bbe46d8177cp+3, 0x1.a3c8e0e277ce2p-52},
        {0x1.2970b2250e7c4p+3, -0x1.0a7c489ecdbeap-53},
        {0x1.32b8b207fcd98p+2, 0x1.48ea367c05351p-52},
        {0x1.5050a66030494p-1, 0x1.49fca8063a477p-55},
        {-0x1.e816bacdb641bp-1, 0x1.da2cf05b4cf41p-55}},
       {0.9375,
        {-0x1.09052b438794ap-1, 0x1.369a99d77ead2p-3, 0x1.7588aafa6db42p-3, -0x1.160a5561a3aa2p-5,
         -0x1.ed2bb18e9858ep-5, 0x1.e669838ced8e7p-7, 0x1.3a291ec846940p-6, -0x1.1324b5418ee61p-7}}}};
  return piece_at(pieces, near, 0, 1);
}

// erfinv(y)/y, for y^2 from 0 to 0.25, to 2^-51 of itself.
ASSAY_HOST_DEVICE inline const PlainFit<13>& erfinv() {
  static const PlainFit<13> fit = {
      0.125,
      {0x1.d5b68cab21ed6p-1, 0x1.12fc00eac54c5p-2, 0x1.56a033eae04adp-3, 0x1.08877d2ba9852p-3,
       0x1.c499564c8abf7p-4, 0x1.9b356ca11e903p-4, 0x1.84ae0f0d8948ap-4, 0x1.79d03e9522671p-4,
       0x1.76fa19c72e595p-4, 0x1.79bddc8d1ade9p-4, 0x1.81cc9aab10e79p-4, 0x1.a5cae1cf98f60p-4,
       0x1.b97b689b55451p-4}};
  return fit;
}

// erfcinv(exp(-w))/sqrt(w), for log(w) from -0.375 to 6.625, to 2^-51 of itself.
ASSAY_HOST_DEVICE inline const PlainFit<13>& erfcinv(double near) {
  static const PlainFit<13> pieces[] = {
      {0.125,
       {0x1.50cfc566b23ebp-1, 0x1.564d4fa15cf03p-3, -0x1.f87736922466bp-7, -0x1.cab486d7a67f4p-8,
        0x1.51f455b2d4c9ep-10, 0x1.8a16b5dd9fcc0p-12, -0x1.ca3cc44e0e2f9p-14, -0x1.465a9cdd05bf4p-16,
        0x1.37bc4d0e5a129p-17, 0x1.a3f4459fae720p-21, -0x1.9f00a18f50186p-21, -0x1.fb41026e5359fp-29,
        0x1.f322333d90e7ap-25}},
      {1.125,
       {0x1.9bb66b9132605p-1, 0x1.f25c65991235ap-4, -0x1.b549a5e3b4b18p-6, -0x1.d3c87991d3c0bp-12,
        0x1.7e664194a1317p-10, -0x1.de9491bf153c3p-13, -0x1.63bae0aba75b4p-15, 0x1.652770faace5ep-16,
        -0x1.9e575c62edddep-20, -0x1.0f37cd6a4646dp-20, 0x1.474a580810b59p-22, 0x1.33ae5b69a2debp-28,
        -0x1.574028c716652p-26}},
      {2.125,
       {0x1.ccbb6b52efe09p-1, 0x1.24f4293ccf375p-4, -0x1.65654b3345438p-6, 0x1.77a97015a13aap-9,
        0x1.05031a9478824p-12, -0x1.7e8a22afa7f7dp-13, 0x1.09a292b5e99b0p-15, 0x1.46d5a37e62924p-21,
        -0x1.ab337869cbe7cp-20, 0x1.8e4ecfba9cd1cp-22, -0x1.5b7ec98f43b9cp-26, -0x1.b83c26f39b903p-27,
        0x1.226d1f97862b3p-28}},
      {3.125,
       {0x1.e7b3385c70566p-1, 0x1.2d25447e1ce33p-5, -0x1.acf5eaed59605p-7, 0x1.58cd37db52c28p-9,
        -0x1.f365ec7858fa3p-13, -0x1.fa8dbf3936503p-16, 0x1.0476b542eaf7cp-16, -0x1.8031fca68cdbdp-19,
        0x1.aec6fbb341476p-23, 0x1.8d5f3f91afd09p-25, -0x1.4763aea12a2bcp-26, 0x1.d0ea14a38e8b4p-29,
        -0x1.f525610cf4107p-33}},
      {4.125,
       {0x1.f5090756dda5cp-1, 0x1.1dc7abdd1b8d0p-6, -0x1.ba639566c1912p-8, 0x1.a361de6cb99b0p-10,
        -0x1.f6618d9b010d0p-13, 0x1.141bbe2b9cd05p-16, 0x1.34f93706f6e08p-19, -0x1.0708be4471e22p-20,
        0x1.82dae185f8876p-23, -0x1.4ea8d4d5dffe7p-26, 0x1.e5a6cc6c52f45p-33, 0x1.043ca835cb5c7p-31,
        -0x1.124a88006e6dbp-33}},
      {5.125,
       {0x1.fb37225f1342ap-1, 0x1.0201a11312eabp-7, -0x1.a41feb5b023b4p-9, 0x1.b14c5b18c4598p-11,
        -0x1.33b5f1d2f60cep-13, 0x1.25e392f231a37p-16, -0x1.064383502f322p-20, -0x1.1c8c291ca1796p-23,
        0x1.a6c2205b3f92cp-25, -0x1.297edc8d70333p-27, 0x1.201c7c95d4535p-30, -0x1.44fff7d2236d2p-34,
        -0x1.f62603286a078p-39}},
      {6.125,
       {0x1.fdf648a0ed208p-1, 0x1.c27472b7ca6a5p-9, -0x1.7b71fc40e8a23p-10, 0x1.9bbfd94fbea46p-12,
        -0x1.3e49deb4c3e6ep-14, 0x1.6943c54a206d9p-17, -0x1.1ee4638329a8bp-20, 0x1.b1bb49448ce96p-25,
        0x1.afefbb0ae4f7bp-28, -0x1.1da3f3aff7d54p-29, 0x1.7750f48cc7400p-32, -0x1.6e9e4b7ff953ap-35,
        0x1.0bb7793492255p-38}}};
  return piece_at(pieces, near, -0.375, 6.625);
}

// (1/gamma(1 + r) - 1)/r, for r from -0.5 to 0.5, to 2^-99 of itself.
ASSAY_HOST_DEVICE inline const Fit<17, 8>& gamma() {
  static const Fit<17, 8> fit = {
      {{0x1.2788cfc6fb619p-1, -0x1.6cb90701fbfaap-58},
       {-0x1.4fcf4026afa2ep-1, 0x1.8a3db7a90c412p-56},
       {-0x1.5815e8fa27048p-5, 0x1.b85ea59bc24acp-60},
       {0x1.5512320b43fbep-3, 0x1.77e9bfd851d82p-57},
       {-0x1.59af103c34092p-5, -0x1.ef8da023a1786p-59},
       {-0x1.3b4af28483e21p-7, -0x1.38dbcf65ba6b6p-61},
       {0x1.d919c527f60b2p-8, -0x1.a9171602be864p-62},
       {-0x1.317112ce3a2a8p-10, 0x1.0b48d47d86879p-64},
       {-0x1.c364fe6f1563dp-13, 0x1.67261b88b3294p-69},
       {0x1.0c8a78cd9f9d2p-13, -0x1.61d693ceb94dcp-67},
       {-0x1.51ce8af47eabep-16, 0x1.67cd445ec2682p-77},
       {-0x1.4fad41fc34fbap-20, -0x1.e8c1e5fa4cd65p-74},
       {0x1.302509dbc0de5p-20, -0x1.e3a9678732876p-74},
       {-0x1.b9986666c22a1p-23, 0x1.16677a22b281fp-77},
       {0x1.a44b7ba22c1c1p-28, -0x1.8924171904439p-82},
       {0x1.57bc3fc388d73p-28, 0x1.7ad3289f63ce0p-82},
       {-0x1.44b4cedc7abe2p-30, -0x1.e6eb7b6c6f872p-85}},
      {0.0,
       {0x1.cae7675529c89p-34, 0x1.11d0654fc8c80p-37, -0x1.0423b90ac2672p-38, 0x1.1f202ef5ee994p-41,
        -0x1.72d014f7867b1p-46, -0x1.817e523d913e3p-48, 0x1.6209db01259e4p-50, -0x1.0b079ee240671p-53}}};
  return fit;
}

// x times the sum of Stirling's series, for 1/x^2 from 0 to 0.001953125, to 2^-80 of itself.
ASSAY_HOST_DEVICE inline const Fit<3, 5>& stirling() {
  static const Fit<3, 5> fit = {{{0x1.55527d5bcc003p-4, 0x1.eae53901cb6a9p-62},
                                 {-0x1.6be2ccc5ec690p-9, -0x1.fb3bbc6d4a447p-63},
                                 {0x1.9f3097e193327p-11, -0x1.c761b2a7925cep-66}},
                                {0.0009765625,
                                 {-0x1.365c9f9923994p-11, 0x1.b475651d4b2d9p-11, -0x1.ecf98912d512ep-10,
                                  0x1.973138a28ff91p-8, -0x1.cdf7aeb6fbc5ap-6}}};
  return fit;
}

// x^2 (log(x) - 1/(2 x) - digamma(x)), for 1/x^2 from 0 to 0.001953125, to 2^-86 of itself.
ASSAY_HOST_DEVICE inline const Fit<3, 6>& digamma() {
  static const Fit<3, 6> fit = {{{0x1.554ccdd098e88p-4, -0x1.296665764eca0p-60},
                                 {-0x1.10d0268af3359p-7, -0x1.65a0e46e06be6p-62},
                                 {0x1.03442d8f0f48dp-8, 0x1.dea05b8a4bc0ep-63}},
                                {0.0009765625,
                                 {-0x1.0f23ee4cb7684p-8, 0x1.e9cff5cd2746dp-8, -0x1.51ba2d5650f73p-6,
                                  0x1.493f711fcf13dp-4, -0x1.ae6af8dcbe1f7p-2, 0x1.6ab2374c5086ap+1}}};
  return fit;
}

// J0(x), for x^2 from 0 to 256, to 2^-98.
ASSAY_HOST_DEVICE inline const Fit<26, 5>& j0() {
  static const Fit<26, 5> fit = {
      {{-0x1.bef76e6c72a8dp-4, -0x1.b29e0edd8b424p-58},   {0x1.3817bbc04d19ep-7, 0x1.56ca90dbf7148p-68},
       {0x1.22eb908c4c1bep-14, 0x1.b147444caf427p-68},    {-0x1.d09c3d17c8d1dp-19, -0x1.2f229e3c33f95p-75},
       {0x1.35059ae89d158p-27, 0x1.854df59b060ebp-81},    {0x1.35e24517b4706p-32, -0x1.aad577e0459e0p-86},
       {-0x1.54a473f3eaebep-39, -0x1.6a8508442a753p-93},  {0x1.bf048228da803p-49, 0x1.c71f4478d6a08p-103},
       {0x1.23853ee6f81d0p-54, -0x1.653ff207967e5p-108},  {-0x1.34cc466011447p-61, -0x1.783ff168264e5p-116},
       {0x1.5c8868b357e3cp-69, 0x1.cb35a7607560ap-125},   {-0x1.125e18b10e08ap-77, -0x1.600204353d5c7p-132},
       {0x1.4a1268b1432fap-86, 0x1.a6b3e087d4734p-140},   {-0x1.3e3d1742d7240p-95, -0x1.1ddf6fc78a75bp-150},
       {0x1.faf3575183786p-105, -0x1.030d974b6dcbcp-159}, {-0x1.54d2bc2ea84ebp-114, -0x1.496a5cdfd9d49p-168},
       {0x1.892f531334d55p-124, -0x1.14194de27dd6cp-181}, {-0x1.8a40ac5e7c6e0p-134, -0x1.600cd597895bfp-189},
       {0x1.5b49309d02956p-144, -0x1.c74dce849de8cp-198}, {-0x1.0f282adbf308fp-154, 0x1.55c4ca9600f59p-208},
       {0x1.7a3561d124ea9p-165, 0x1.456b7e3bb9177p-221},  {-0x1.da539fa73083bp-176, -0x1.7ea360484fd9cp-230},
       {0x1.0d02657bad23ep-186, 0x1.c59ef48e7f39fp-240},  {-0x1.15677817db0cap-197, -0x1.9590304f0a5bep-251},
       {0x1.05469d9a8e94fp-208, -0x1.d75be79f2e473p-262}, {-0x1.c3691edd1f5b8p-220, 0x1.c469bbc2c11e6p-274}},
      {128.0,
       {0x1.6704976c4e161p-231, -0x1.07c6f58af932bp-242, 0x1.673f800278309p-254, -0x1.cb47b956f9828p-266,
        0x1.0eaa35af92838p-277}}};
  return fit;
}

// Y0(x) less its singular part, for x^2 from 0 to 256, to 2^-98.
ASSAY_HOST_DEVICE inline const Fit<26, 5>& y0() {
  static const Fit<26, 5> fit = {
      {{-0x1.57bbb68ce9843p-5, 0x1.73f7921074dfcp-59},     {-0x1.34ed18e2837c9p-6, -0x1.56be79c79d26fp-60},
       {0x1.7d735a19017bdp-14, 0x1.e3db31f737228p-69},     {0x1.7465a86c6c492p-18, -0x1.e8aec7233f6b9p-72},
       {-0x1.7179bb09e8ab2p-25, -0x1.5f868ead4fef6p-80},   {-0x1.361767b40b5cdp-32, -0x1.a9d430330bdccp-86},
       {0x1.35d18a4e290f9p-38, 0x1.76e09ee4f9c2bp-93},     {-0x1.07e09b31c1646p-46, -0x1.ec1328ed98291p-105},
       {-0x1.fe8758a20a7fep-55, 0x1.1873e31e6976ap-112},   {0x1.b8d6a4721e6f1p-61, -0x1.197716bcf9f9bp-116},
       {-0x1.1e55d366c5b0ap-68, 0x1.37ab5640e394ep-122},   {0x1.e7e6b004d4fc3p-77, -0x1.00d8bd76c47e1p-131},
       {-0x1.360ea67f32cb5p-85, 0x1.8e48521727ad9p-147},   {0x1.37d737cfbac0cp-94, -0x1.49e2aca6157a3p-148},
       {-0x1.0112f88a8c0efp-103, 0x1.63604c7d0a5afp-158},  {0x1.63dc5848cecd8p-113, -0x1.34082e67906a8p-172},
       {-0x1.a5033fd28b16ep-123, -0x1.a195789ffe195p-177}, {0x1.afa8e33c752dbp-133, 0x1.b5b476d17f8f9p-187},
       {-0x1.83e53e92654c7p-143, -0x1.429af6535e8cep-198}, {0x1.34627f31e78c9p-153, -0x1.3dbfeb3a15882p-207},
       {-0x1.b54b2ede89846p-164, 0x1.e560b602a03f5p-222},  {0x1.1669f52e1fc72p-174, 0x1.b82089051479dp-231},
       {-0x1.404727457aac2p-185, -0x1.84f02ace1e2cdp-239}, {0x1.4ea22f2d12396p-196, -0x1.18f68f88ff9efp-257},
       {-0x1.3f11f66268246p-207, 0x1.fb4d583a91fd2p-261},  {0x1.16d3f6fa79d3bp-218, 0x1.4fdb955cb6319p-272}},
      {128.0,
       {-0x1.c05d6afcc09b5p-230, 0x1.4cd3426ef0246p-241, -0x1.c9ba5b6680bddp-253, 0x1.275dc1e1195c3p-264,
        -0x1.5f36792514992p-276}}};
  return fit;
}

// sqrt(x) |H0(x)|, for 1/x^2 from 0 to 0.00390625, to 2^-84 of itself.
ASSAY_HOST_DEVICE inline const Fit<4, 11>& modulus0() {
  static const Fit<4, 11> fit = {
      {{0x1.98779991ee04cp-1, 0x1.11f3c04f22c36p-57},
       {-0x1.95e9d5afd3ea4p-5, 0x1.2e5cb1ddc0cd3p-59},
       {0x1.4852436940c2ep-4, 0x1.2c8c5a8f4c23fp-59},
       {-0x1.993404bb5814bp-2, -0x1.a3bec7c45b8b3p-56}},
      {0.001953125,
       {0x1.f97ac6331e92dp+1, -0x1.fb2aad4066907p+5, 0x1.7014e0ed9b2b6p+10, -0x1.6605db88009abp+15,
        0x1.ba1f4e6903f07p+20, -0x1.4cfa97c7c022bp+26, 0x1.28a25fcdf4ea0p+32, -0x1.2f6b7c062977cp+38,
        0x1.601f4391f7b1bp+44, -0x1.08a8a850f58b7p+51, 0x1.884c5531b72f3p+57}}};
  return fit;
}

// x (arg H0(x) - x + 1 pi/4), for 1/x^2 from 0 to 0.00390625, to 2^-91 of itself.
ASSAY_HOST_DEVICE inline const Fit<7, 13>& phase0() {
  static const Fit<7, 13> fit = {
      {{-0x1.ff7b7e1411878p-4, 0x1.91fa25a72d515p-58},
       {0x1.07633a5317c48p-4, 0x1.93554952be22fp-58},
       {-0x1.9a91a8c2fd842p-3, -0x1.4f411e136cdabp-60},
       {0x1.7908f97963c1ap+0, -0x1.8233b3dda15fap-56},
       {-0x1.317784758133ep+4, 0x1.91fbd75314bc4p-50},
       {0x1.7896102146b2fp+8, -0x1.7d5b105cb1a54p-47},
       {-0x1.4209b569df1c8p+13, -0x1.1550680476833p-41}},
      {0.001953125,
       {0x1.667f1c00c2f55p+18, -0x1.effe8a57e5670p+23, 0x1.9bc4847921f7fp+29, -0x1.8f406261ffbaap+35,
        0x1.ba7fc74d389f4p+41, -0x1.1373a112b3711p+48, 0x1.7bd0bea75376bp+54, -0x1.1fc2f69328c45p+61,
        0x1.d8295cadc9567p+67, -0x1.81cca73bedccdp+74, 0x1.5f17a29a15f61p+81, -0x1.1d5532c7905aep+89,
        0x1.3f6263a80a942p+96}}};
  return fit;
}

// J1(x)/x, for x^2 from 0 to 256, to 2^-101.
ASSAY_HOST_DEVICE inline const Fit<25, 5>& j1() {
  static const Fit<25, 5> fit = {
      {{-0x1.3817bbc04d19ep-6, -0x1.56ca90dbe506dp-67},   {-0x1.22eb908c4c1bep-12, -0x1.b147444caf4b7p-66},
       {0x1.5c752dd1d69d6p-16, -0x1.8e5304a973ea2p-71},   {-0x1.35059ae89d158p-24, -0x1.854df59b04be5p-78},
       {-0x1.835ad65da18c7p-29, 0x1.58ad5d8d75eb9p-87},   {0x1.fef6adede061ep-36, -0x1.e0387399ced53p-90},
       {-0x1.8723f1e3bf303p-45, -0x1.c76b8409034d7p-104}, {-0x1.23853ee6f81d0p-50, 0x1.653ff208c12e2p-104},
       {0x1.5b65cf2c136d0p-57, 0x1.4e8fe22dcd5a3p-113},   {-0x1.b3aa82e02ddcbp-65, -0x1.1f0188d279b2dp-120},
       {0x1.794161f3734bep-73, -0x1.bfd6d1bfd8396p-132},  {-0x1.ef1b9d09e4c78p-82, 0x1.85f2355ca83d8p-136},
       {0x1.0291a2e64ecd4p-90, 0x1.d09c6f699fb92p-146},   {-0x1.bb94ec6753095p-100, -0x1.d55f915c95ef2p-158},
       {0x1.3f85906bbdc9dp-109, -0x1.8d2ccc02ea75ep-163}, {-0x1.892f531334d55p-119, 0x1.1a59f5661b867p-176},
       {0x1.a2e4b7246434fp-129, -0x1.fc1c89bb364f5p-183}, {-0x1.86b256b0a2e80p-139, -0x1.7636be76d376ep-193},
       {0x1.41ffb2e530984p-149, 0x1.5ab8da33fa61ap-203},  {-0x1.d8c2ba456e23ap-160, -0x1.aa837260e27a3p-214},
       {0x1.3746e0c5b94d2p-170, -0x1.6eaec1c3da5f9p-225}, {-0x1.71e34b8a0efedp-181, -0x1.2295111fdf0c8p-236},
       {0x1.8ec4bca1067c9p-192, -0x1.0c171c8be54bfp-246}, {-0x1.87e9ec6712a70p-203, -0x1.b76bc7ba3b394p-257},
       {0x1.60aa20d41b563p-214, 0x1.29e29b4b62fb0p-269}},
      {128.0,
       {-0x1.23b3bb716aaabp-225, 0x1.bd1f447e3e461p-237, -0x1.3a574cbb8be4ap-248, 0x1.a05d1b4e0159bp-260,
        -0x1.fba59627a3c76p-272}}};
  return fit;
}

// Y1(x)/x less its singular part, for x^2 from 0 to 256, to 2^-101.
ASSAY_HOST_DEVICE inline const Fit<26, 5>& y1() {
  static const Fit<26, 5> fit = {
      {{0x1.621daa9e27ffbp-5, -0x1.c4e5149aaf9bcp-59},     {-0x1.dc4fb8dca1605p-12, -0x1.57692cf6644bfp-67},
       {-0x1.14434adce84f9p-15, 0x1.5e1c54d279408p-70},    {0x1.80ed42e8099e6p-22, -0x1.ccee0d3c1b120p-76},
       {0x1.6e03e3d9de1a5p-29, 0x1.c64587e4f8cd2p-83},     {-0x1.d24214100dc38p-35, 0x1.d5ce6595f6fd0p-91},
       {0x1.ebf41b53b4e99p-43, -0x1.27deec05cbe30p-101},   {0x1.b94c9ccec2926p-51, -0x1.49c63165baf57p-105},
       {-0x1.d8ed8257f079ep-57, 0x1.47315a32c464cp-112},   {0x1.5b30b57432a2bp-64, -0x1.18714d3577484p-119},
       {-0x1.47d793c8be661p-72, -0x1.afc7687ea8167p-132},  {0x1.c88f4394c9d52p-81, -0x1.b8e892fb45ac9p-137},
       {-0x1.f2e70d7d3ab44p-90, 0x1.1487bf3e73947p-144},   {0x1.bbd998d1ebd9ap-99, -0x1.cb4d8fb326280p-156},
       {-0x1.49abebc5846a1p-108, 0x1.18d9e74e90142p-162},  {0x1.a08d393dc77fep-118, 0x1.af9976456b8ecp-172},
       {-0x1.c63d2238f2adep-128, 0x1.68f6cfe389973p-182},  {0x1.b08f12b6f0c66p-138, 0x1.c80cbb50f6a71p-192},
       {-0x1.6b41334531016p-148, -0x1.1ca0bd22c5973p-203}, {0x1.0f44d5a76e5f8p-158, 0x1.d807f96be1d7ep-213},
       {-0x1.6ae16491dfac0p-169, 0x1.6b265b449fe18p-223},  {0x1.b585e991e9db4p-180, 0x1.1d7ee2cbbe68dp-235},
       {-0x1.de1aca6bd7a5ep-191, -0x1.8d2f29b05c568p-245}, {0x1.dbdbd11b8814bp-202, -0x1.736c82dda996dp-258},
       {-0x1.b14e77ea9bba7p-213, 0x1.1ea1662a39063p-270},  {0x1.6a6cddc5c40f8p-224, 0x1.9e2fac0ae0206p-280}},
      {128.0,
       {-0x1.1777db882dfa0p-235, 0x1.8ea68519ff6f7p-247, -0x1.07d34db751cd1p-258, 0x1.47f7a665fb79fp-270,
        -0x1.7873bbc3e84d6p-282}}};
  return fit;
}

// sqrt(x) |H1(x)|, for 1/x^2 from 0 to 0.00390625, to 2^-84 of itself.
ASSAY_HOST_DEVICE inline const Fit<4, 11>& modulus1() {
  static const Fit<4, 11> fit = {
      {{0x1.98aa8c0e0b955p-1, -0x1.149667bf6fda3p-56},
       {0x1.312b0b4a3fde3p-3, 0x1.7d9aa2771cfe0p-57},
       {-0x1.3486bdd03bf36p-3, 0x1.ce642691aafb8p-59},
       {0x1.32272a5a09141p-1, -0x1.9543a7202bee9p-56}},
      {0.001953125,
       {-0x1.51e10b522adf1p+2, 0x1.3e9162113c954p+6, -0x1.bcea8266e4dccp+10, 0x1.a5995ab50d692p+15,
        -0x1.fee85ebce2ab3p+20, 0x1.7b565033b95c6p+26, -0x1.4e2eb40863cb2p+32, 0x1.52d1db6cb5212p+38,
        -0x1.8656fc648e35cp+44, 0x1.2320c9fd38c55p+51, -0x1.ad388c0bd349ep+57}}};
  return fit;
}

// x (arg H1(x) - x + 3 pi/4), for 1/x^2 from 0 to 0.00390625, to 2^-91 of itself.
ASSAY_HOST_DEVICE inline const Fit<7, 13>& phase1() {
  static const Fit<7, 13> fit = {
      {{0x1.7fac5dcb45120p-2, 0x1.b36f36818827ep-57},
       {-0x1.4d16294bbab6dp-3, -0x1.825d6c2906c18p-58},
       {0x1.6e415b37834ffp-2, 0x1.438967c5dc120p-58},
       {-0x1.1386b8f7735d6p+1, -0x1.33dbfd4b56a97p-53},
       {0x1.9323a991e2eeep+4, -0x1.52090949d4a31p-52},
       {-0x1.d54f970b4c006p+8, 0x1.3737fb929bdc1p-47},
       {0x1.832816834c841p+13, 0x1.10d8b83fa8d5ap-41}},
      {0.001953125,
       {-0x1.a4872b90f2da3p+18, 0x1.1dc2bf3d01601p+24, -0x1.d41278caf28cfp+29, 0x1.c106502937773p+35,
        -0x1.ed6406ac62f42p+41, 0x1.30f46dad6fe88p+48, -0x1.a1fe62251a2d1p+54, 0x1.3b0dab9db5ca9p+61,
        -0x1.0153ae89efb65p+68, 0x1.a3572e519bddap+74, -0x1.7c743e7190c1dp+81, 0x1.33437e904fff3p+89,
        -0x1.56fa1cbc5a91bp+96}}};
  return fit;
}

// I0(x), for x^2 from 0 to 64, to 2^-86 of itself.
ASSAY_HOST_DEVICE inline const Fit<11, 5>& i0(double near) {
  static const Fit<11, 5> pieces[] = {{{{0x1.1026844da528ap+2, 0x1.98b86cf5488dcp-52},
                                        {0x1.3289e41860f8ep-1, -0x1.dad43bc6ef200p-56},
                                        {0x1.db864905d2b0ep-6, 0x1.edaf7e7ab465cp-63},
                                        {0x1.6ecea8727e024p-11, -0x1.05c1cebcd5f89p-67},
                                        {0x1.4f4992c56fa1ep-17, 0x1.38b974871c630p-74},
                                        {0x1.937448a71e6b2p-24, -0x1.b4d54174286ffp-80},
                                        {0x1.56d9336442034p-31, 0x1.affb9931903b2p-86},
                                        {0x1.b0c169bedf2f8p-39, -0x1.16e7297a91e2fp-93},
                                        {0x1.a54d7d72298dfp-47, -0x1.51dbb9ae63071p-102},
                                        {0x1.45c4ec142e47bp-55, -0x1.3c36d27b35b6dp-109},
                                        {0x1.99a5734f88380p-64, -0x1.3e8404533d28cp-118}},
                                       {8.0,
                                        {0x1.aaf4f17bd3b13p-73, 0x1.76c3a3aa0d782p-82, 0x1.18c9d31fe0b20p-91,
                                         0x1.6b6962f0ee91ep-101, 0x1.9a11e38a93d03p-111}}},
                                      {{{0x1.8e462f47202b9p+4, -0x1.9fd88ce679accp-51},
                                        {0x1.21bd4c1b9008dp+1, 0x1.d0e748e1bf31cp-53},
                                        {0x1.51df61a1cadedp-4, 0x1.b4d5718a9b518p-58},
                                        {0x1.ad85b65ed05a6p-10, 0x1.8375c82556353p-65},
                                        {0x1.5647b581a2639p-16, -0x1.3962c1c84ce25p-70},
                                        {0x1.743bbf6b6ec7ep-23, -0x1.3ac1b2e267505p-78},
                                        {0x1.24d2aa7015da7p-30, 0x1.f54d6731eb08dp-86},
                                        {0x1.5be593b997f0bp-38, -0x1.19079e09ecb7fp-93},
                                        {0x1.429d34db4f879p-46, 0x1.70137b3f90f97p-100},
                                        {0x1.df6f52d5f4c5bp-55, 0x1.e1e65d353c191p-109},
                                        {0x1.2399be92b02e0p-63, 0x1.bc606635ede61p-117}},
                                       {24.0,
                                        {0x1.27851816a7249p-72, 0x1.fa7e586e6e49ap-82, 0x1.73b1f8540c3d4p-91,
                                         0x1.d86ec244ac613p-101, 0x1.0654907fefa22p-110}}},
                                      {{{0x1.69e76096da754p+6, 0x1.3d77c280fa151p-48},
                                        {0x1.a3d6762883cf8p+2, 0x1.9401563c5c64dp-55},
                                        {0x1.9b1c6b478f357p-3, -0x1.fa9b6776fca3ep-59},
                                        {0x1.c922abc5d5c5fp-9, 0x1.5d20654570ec5p-64},
                                        {0x1.48796c11a8736p-15, 0x1.09dd5bf7cbb71p-71},
                                        {0x1.495f5b66da6d0p-22, -0x1.7aa238809cb73p-76},
                                        {0x1.e5bb37b6fb428p-30, -0x1.1e3356c5fc6a3p-87},
                                        {0x1.11ca97771b44ap-37, -0x1.de5d0eeefd4a9p-93},
                                        {0x1.e650737219a34p-46, -0x1.ba7f8f7dde50bp-100},
                                        {0x1.5c8cb31d1628bp-54, 0x1.52953455e2726p-108},
                                        {0x1.9b3fbe0e0c766p-63, 0x1.622f19caf8965p-117}},
                                       {40.0,
                                        {0x1.960b8e8df33b1p-72, 0x1.5435960bb67d9p-81, 0x1.e99f398a2320ep-91,
                                         0x1.31d5d4eb027c9p-100, 0x1.4e7fef2551d83p-110}}},
                                      {{{0x1.08078aebd54ddp+8, 0x1.9f4dba861a3afp-48},
                                        {0x1.06a902d73538fp+4, 0x1.d722bd4753424p-50},
                                        {0x1.c567850dc923ap-2, -0x1.4479b86813582p-56},
                                        {0x1.c7098ae6e461cp-8, -0x1.ce765732f62c5p-62},
                                        {0x1.2cdeb536b7e28p-14, -0x1.882c1fa2b1189p-70},
                                        {0x1.19e7ed24e3a6dp-21, 0x1.043e7f1400491p-77},
                                        {0x1.892bf5faa111ep-29, 0x1.cfc4bc2efe018p-84},
                                        {0x1.a7296fabc89e8p-37, 0x1.b844392450e99p-94},
                                        {0x1.697965c7175b2p-45, -0x1.88e5688b409f7p-99},
                                        {0x1.f555a5bc7c06fp-54, 0x1.e7cb23d884f7cp-110},
                                        {0x1.1f85c332097e0p-62, 0x1.735cfb6570cdap-118}},
                                       {56.0,
                                        {0x1.150abcceb46e6p-71, 0x1.c67be3778eb2fp-81, 0x1.40ffc55eb05b8p-90,
                                         0x1.8a75046e34170p-100, 0x1.a9269fb414d6dp-110}}}};
  return piece_at(pieces, near, 0, 64);
}

// sqrt(x) exp(-x) I0(x), for 1/x from 0 to 0.125, to 2^-86 of itself.
ASSAY_HOST_DEVICE inline const Fit<6, 10>& far_i0(double near) {
  static const Fit<6, 10> pieces[] = {
      {{{0x1.98eae829908b2p-2, -0x1.920f6b6a9243fp-56},
        {0x1.9c26e4197260dp-5, -0x1.405b56624a67cp-60},
        {0x1.d713d77879164p-6, 0x1.0dc7eac31145ap-60},
        {0x1.f694fe6b80a93p-6, -0x1.4765a321fdcb5p-61},
        {0x1.8d5577d8359fcp-5, 0x1.d4506c3f88abdp-59},
        {0x1.a2dd8eac101e6p-4, -0x1.1a982ed38eda1p-60}},
       {0.0078125,
        {0x1.15273be43ce10p-2, 0x1.bad3d953f2c22p-1, 0x1.9fad6cfd68c34p+1, 0x1.c1642866c9635p+3,
         0x1.138497c0d5f8cp+6, 0x1.7a8ed66db8761p+8, 0x1.208cb0138379cp+11, 0x1.e430b31397152p+13,
         0x1.c3c5253179510p+16, 0x1.c4466060aa0bfp+19}}},
      {{{0x1.99badabd2880dp-2, -0x1.9c8d41794c5f4p-56},
        {0x1.a3b3effe281c0p-5, -0x1.669ac70d3443cp-60},
        {0x1.efde47b42434cp-6, 0x1.17e7be0e3d9f3p-60},
        {0x1.165ae7c0ea34fp-5, -0x1.ed8d42bd2242ep-59},
        {0x1.d7f94a2b6e5b5p-5, -0x1.6e93050603ca0p-59},
        {0x1.102811098411fp-3, -0x1.8ac111f23fa06p-57}},
       {0.0234375,
        {0x1.92738bde40fd4p-2, 0x1.6f7941dd4cd79p+0, 0x1.93e49e234d9c5p+2, 0x1.065b2f21853efp+5,
         0x1.8d8f18004fab7p+7, 0x1.5bf5de3da988bp+10, 0x1.5d3e358ea39a9p+13, 0x1.904c54b704a4ap+16,
         0x1.107b986363c6bp+20, 0x1.9c6840764b9c5p+23}}},
      {{{0x1.9a8ead8380b2ap-2, -0x1.f7612828b16ddp-60},
        {0x1.aba988a884d9dp-5, 0x1.9811f3e077784p-59},
        {0x1.05b7d3079648fp-5, 0x1.9279c861541b5p-61},
        {0x1.36c8d3f8dbaaep-5, -0x1.e5b1ef84274bcp-60},
        {0x1.1d517a51f2e54p-4, 0x1.bf1b9fc5179b1p-58},
        {0x1.6e12e6b6a91b0p-3, 0x1.4c6d703b140dfp-57}},
       {0.0390625,
        {0x1.36c3f7fb09403p-1, 0x1.524f143475334p+1, 0x1.d087f12b00213p+3, 0x1.90ebce3753ba6p+6,
         0x1.b8b79f95f3616p+9, 0x1.3bf2963895777p+13, 0x1.210e5e4a95e06p+17, 0x1.1752d68855273p+21,
         0x1.d79f4fdbe291fp+23, -0x1.0663824b8af7dp+29}}},
      {{{0x1.9b6697b81be6ep-2, 0x1.5ee13de15fcd8p-57},
        {0x1.b413e6203cfabp-5, -0x1.cc56dfd4e0c59p-59},
        {0x1.152ec99f02b2cp-5, -0x1.c4e15daa24b75p-59},
        {0x1.5e74c990a21d6p-5, 0x1.96f820542cc2ap-61},
        {0x1.6161068268665p-4, -0x1.bcdb5f3399dd4p-59},
        {0x1.03724131d2524p-2, 0x1.6bf071c06d526p-56}},
       {0.0546875,
        {0x1.0ba80ff44c1e8p+0, 0x1.85ee7d12b2184p+2, 0x1.949f5ed35b12cp+5, 0x1.0531c893f9a07p+9,
         0x1.043acf51c18aep+12, -0x1.bf1a673155779p+14, -0x1.b70998ecf6881p+20, -0x1.68630ac84155ap+24,
         0x1.6d35bbf9fa221p+27, 0x1.e99f917e55f54p+32}}},
      {{{0x1.9c42d759158a6p-2, 0x1.56fd1f39c21a3p-56},
        {0x1.bd0201265814fp-5, -0x1.1c2368f983fe8p-62},
        {0x1.26bbd432d7c1cp-5, 0x1.c58436908a70dp-59},
        {0x1.907b1b74deaf1p-5, 0x1.db522f6d15e9ep-59},
        {0x1.c69d39ed5bf8ap-4, -0x1.1d035b7488f67p-58},
        {0x1.974a01097377ap-2, -0x1.933c539171bd9p-57}},
       {0.0703125,
        {0x1.1e27f5701fb61p+1, 0x1.0bfa365ce1d4ap+4, 0x1.63ae90bb0240ap+6, -0x1.c1057ede69296p+9,
         -0x1.b20a1e97f2949p+14, -0x1.2d468e1c5e991p+17, 0x1.acc5fd58d7e46p+21, 0x1.4bf687d9c396cp+25,
         -0x1.c87ac02b4b0aap+28, -0x1.c343b5d2c8ad1p+32}}},
      {{{0x1.9d23b2cdcf50fp-2, -0x1.24f4a3c44a0a3p-57},
        {0x1.c686cb6a91114p-5, 0x1.e739e8b835a1ap-59},
        {0x1.3afb4f206a3e4p-5, 0x1.e51264a378ab6p-59},
        {0x1.d2f7ed46a8800p-5, -0x1.c7b1bf7a1ed64p-63},
        {0x1.38a778d0e840ap-3, -0x1.3ce1c0a5941fbp-58},
        {0x1.65b64aafcf678p-1, -0x1.d87a6204e808ep-57}},
       {0.0859375,
        {0x1.01fba8bac2795p+2, 0x1.d9af210152604p+2, -0x1.37f8e2bfc191ap+8, -0x1.d08ec655fc969p+11,
         0x1.5b26dfe85d906p+13, 0x1.b8c196733c0c4p+18, -0x1.54e7b02958bb5p+19, -0x1.87b9803e497ebp+25,
         0x1.62a23b772fcffp+27, 0x1.372c80d9b99ebp+32}}},
      {{{0x1.9e097b6a675eep-2, -0x1.861ca3a5e4004p-57},
        {0x1.d0bb92e96b2a8p-5, 0x1.37f990674cd59p-59},
        {0x1.52f3579894f4dp-5, -0x1.7d4df30053116p-60},
        {0x1.18cae07a7fa43p-4, -0x1.3e4aa3b07ea3bp-60},
        {0x1.c544e74b27f3ap-3, -0x1.4cb3ad5d5351ep-61},
        {0x1.0677c5a88ef9ap+0, -0x1.a4d9e709a7c10p-54}},
       {0.1015625,
        {0x1.d2f2dd33d963cp+0, -0x1.9ed31c39629c9p+5, -0x1.f0b13ab6e3d88p+8, 0x1.e03e2ab1e5183p+10,
         0x1.470192772a29dp+15, -0x1.40f148df27da9p+17, -0x1.77c24706cdff0p+21, 0x1.673a0c33aae7ap+24,
         0x1.238f1522f91fap+27, -0x1.48786a77da035p+31}}},
      {{{0x1.9ef4919a7cfaap-2, -0x1.6e1481fadedd0p-57},
        {0x1.dbc4350aed994p-5, -0x1.9195d3ca79a78p-60},
        {0x1.704133879dc59p-5, 0x1.42a7971d79e65p-60},
        {0x1.5bbd063a5328cp-4, 0x1.eed631f94779fp-59},
        {0x1.32a10fda413d5p-2, -0x1.a661bbe77c633p-60},
        {0x1.b1acf1c195386p-1, -0x1.fa9c6144b6cfap-55}},
       {0.1171875,
        {-0x1.8d23c5e49ef99p+2, -0x1.4b00345a35c02p+6, 0x1.18e616d51715cp+6, 0x1.2aa96d7d6610fp+12,
         -0x1.ee6f60d517156p+12, -0x1.05382fefadcbap+18, 0x1.5a857148eb9c1p+20, 0x1.32d3675f8b26dp+23,
         -0x1.0e37c405f02ddp+27, 0x1.c73baed233d82p+27}}}};
  return piece_at(pieces, near, 0, 0.125);
}

// I1(x)/x, for x^2 from 0 to 64, to 2^-86 of itself.
ASSAY_HOST_DEVICE inline const Fit<10, 6>& i1(double near) {
  static const Fit<10, 6> pieces[] = {
      {{{0x1.3289e41860f8ep+0, -0x1.dad43bc6f2195p-55},
        {0x1.db864905d2b0ep-4, 0x1.edaf7ce39e73ep-61},
        {0x1.131afe55de81bp-8, -0x1.88a2b6066fcd7p-65},
        {0x1.4f4992c56fa1ep-14, 0x1.38bda120b7681p-71},
        {0x1.f8515ad0e605ep-21, 0x1.777d44206717fp-75},
        {0x1.0122e68b31827p-27, 0x1.3db9cc7ca49d6p-82},
        {0x1.7aa93c8703499p-35, -0x1.e6dc47483b515p-90},
        {0x1.a54d7d72298efp-43, 0x1.deb6bc148d086p-98},
        {0x1.6e7d8996b4108p-51, 0x1.c60d0aba88dc3p-107},
        {0x1.00076811aa344p-59, 0x1.8124184ba77eap-113}},
       {8.0,
        {0x1.2588660523126p-68, 0x1.1912bbb79b798p-77, 0x1.c847f6ed24215p-87, 0x1.3de5f35f95fa1p-96,
         0x1.807241f94c6c2p-106, 0x1.9715f1e989e44p-116}}},
      {{{0x1.21bd4c1b9008dp+2, 0x1.d0e748e1bebb4p-52},
        {0x1.51df61a1cadedp-2, 0x1.b4d5717a8f0aep-56},
        {0x1.422448c71c43dp-7, -0x1.6eb3d4f060c58p-61},
        {0x1.5647b581a2639p-13, -0x1.39626d87da108p-67},
        {0x1.d14aaf464a79dp-20, 0x1.3b46e19c64371p-74},
        {0x1.b73bffa820c7bp-27, -0x1.47f5feaf1d3c1p-81},
        {0x1.3068e14264f2ap-34, -0x1.fa921719952fbp-88},
        {0x1.429d34db4f884p-42, -0x1.30466b72d152fp-96},
        {0x1.0dae9e9859af2p-50, 0x1.0897e8993136dp-104},
        {0x1.6c802e374e6f0p-59, -0x1.014df80b8d712p-113}},
       {24.0,
        {0x1.9657011f27bb4p-68, 0x1.7bdec38bc2189p-77, 0x1.2e0099ac35b4ap-86, 0x1.9d44d4807b926p-96,
         0x1.ebe0691bf8851p-106, 0x1.00c46a1dcf125p-115}}},
      {{{0x1.a3d6762883cf8p+3, 0x1.9401563c5a179p-54},
        {0x1.9b1c6b478f357p-1, -0x1.fa9b679f5c1c9p-57},
        {0x1.56da00d460547p-6, 0x1.82ec25fb0c224p-60},
        {0x1.48796c11a8736p-12, 0x1.09de2fed052d3p-68},
        {0x1.9bb7324091084p-19, -0x1.d94acfb0da983p-73},
        {0x1.6c4c69c93c71ep-26, -0x1.d50afcef1e372p-84},
        {0x1.df2289106fb81p-34, 0x1.2f301ffb709f4p-88},
        {0x1.e650737219a41p-42, -0x1.af6e05edbc1cep-96},
        {0x1.881e4980b8edbp-50, 0x1.0dcccd30d7aeep-104},
        {0x1.0107d6c8bf1d8p-58, -0x1.bb6677f144980p-113}},
       {40.0,
        {0x1.1727f20198687p-67, 0x1.fe50629b3494cp-77, 0x1.8dd15ea250910p-86, 0x1.0b897088d8561p-95,
         0x1.399916d0484e0p-105, 0x1.42fbc5463594ap-115}}},
      {{{0x1.06a902d73538fp+5, 0x1.d722bd47532b7p-49},
        {0x1.c567850dc923ap+0, -0x1.4479b86e6802dp-54},
        {0x1.5547282d2b495p-5, -0x1.5ad8c16598d59p-59},
        {0x1.2cdeb536b7e28p-11, -0x1.882b9ab0b0ad7p-67},
        {0x1.6061e86e1c908p-18, 0x1.5153821816e27p-72},
        {0x1.26e0f87bf8cd7p-25, -0x1.53a50f6fa2166p-79},
        {0x1.724441b64f8abp-33, 0x1.8392edd59e242p-90},
        {0x1.697965c7175bap-41, -0x1.c8aa9c7cd9a71p-96},
        {0x1.1a002d3a05c3ep-49, -0x1.a90e9a6c84f2fp-103},
        {0x1.676733fe80fc0p-58, -0x1.c6f2b0d7ea980p-113}},
       {56.0,
        {0x1.7ceec39c39907p-67, 0x1.54dceb909106fp-76, 0x1.04cfd04a63139p-85, 0x1.59103b8b0664ap-95,
         0x1.8e95a2f81dcd4p-105, 0x1.952aabf11b55fp-115}}}};
  return piece_at(pieces, near, 0, 64);
}

// sqrt(x) exp(-x) I1(x), for 1/x from 0 to 0.125, to 2^-86 of itself.
ASSAY_HOST_DEVICE inline const Fit<6, 10>& far_i1(double near) {
  static const Fit<6, 10> pieces[] = {
      {{{0x1.97512f2df4eddp-2, 0x1.5b68f417ade8ep-56},
        {-0x1.33e636d42b3a6p-3, 0x1.e43b2bec5ebfbp-57},
        {-0x1.87040b3183ac0p-5, 0x1.6ca646cdd2a69p-59},
        {-0x1.5e69ebee0f4eep-5, -0x1.0c090fcc4c9cbp-59},
        {-0x1.fcd364f791fa7p-5, 0x1.bdf2431b60eacp-59},
        {-0x1.fde6da64fb727p-4, -0x1.f62bae83f67bfp-62}},
       {0.0078125,
        {-0x1.463b1b792da1ap-2, -0x1.fce57fa6d4d7cp-1, -0x1.d531ede233cb9p+1, -0x1.f4383ec267992p+3,
         -0x1.2f46dbb12512fp+6, -0x1.9ce93775c69b9p+8, -0x1.385971f17ad2ap+11, -0x1.04619c6711ea4p+14,
         -0x1.e324d0760be0cp+16, -0x1.e15df10752241p+19}}},
      {{{0x1.94e64983390f9p-2, 0x1.59971a4ebf1eep-57},
        {-0x1.370530521ce58p-3, 0x1.bba073a8f25a0p-57},
        {-0x1.983a6b44ef5b3p-5, -0x1.25ab6197cde88p-63},
        {-0x1.80ec47685f293p-5, 0x1.4162606cd3313p-65},
        {-0x1.2ba47db72b8ecp-4, -0x1.b46ade70f96c7p-61},
        {-0x1.48716194b6a20p-3, 0x1.f0b622344763ap-59}},
       {0.0234375,
        {-0x1.d5896a695f5ddp-2, -0x1.a27e3b95d577fp+0, -0x1.c3b081b566263p+2, -0x1.2145867622ae1p+5,
         -0x1.b15f6726f70f4p+7, -0x1.77c18f9b21a4cp+10, -0x1.762c1038479a8p+13, -0x1.a9f9dab283937p+16,
         -0x1.2020f01e40bc2p+20, -0x1.b1bf7e8bcb059p+23}}},
      {{{0x1.92750258c2f4ap-2, 0x1.70694ef98355bp-56},
        {-0x1.3a484cd6b435dp-3, -0x1.69478a280f22fp-57},
        {-0x1.ab33fd65ee0a1p-5, 0x1.518f67fc45285p-61},
        {-0x1.a9e7580a8be8fp-5, 0x1.c0c5db519d24ep-60},
        {-0x1.66e00013fcb12p-4, -0x1.6c3f2a788022bp-59},
        {-0x1.b56b9a577775ep-3, -0x1.5ee72cff697dep-59}},
       {0.0390625,
        {-0x1.66c7f64288d0dp-1, -0x1.7cfccc6209cd6p+1, -0x1.009feea20dc3bp+4, -0x1.b42bfdc11bee3p+6,
         -0x1.d9212b0648e9bp+9, -0x1.4f43c4892d7a9p+13, -0x1.302d24145e2c2p+17, -0x1.25786fdcb6401p+21,
         -0x1.0042162b02f29p+24, 0x1.080cc70859131p+29}}},
      {{{0x1.8ffd0daa8d0dcp-2, -0x1.b94ace2ea6857p-57},
        {-0x1.3db36836d59cdp-3, -0x1.1cf9fef699b90p-58},
        {-0x1.c04a876e72a3ap-5, 0x1.2de240d70b101p-59},
        {-0x1.db88246b2d015p-5, -0x1.a4b302d84280ap-61},
        {-0x1.b7b439c79cb77p-4, -0x1.414c36c2a8a5ap-59},
        {-0x1.324bb1b5a79e0p-2, -0x1.d2eecf4cd726dp-58}},
       {0.0546875,
        {-0x1.30b41531b210ap+0, -0x1.afa93b33b51a0p+2, -0x1.b688b3ac1f8c1p+5, -0x1.18474af861e14p+9,
         -0x1.1adaa7475374ep+12, 0x1.ac4748c36d7b6p+14, 0x1.c669d442f3e80p+20, 0x1.7f6f0563fd9ffp+24,
         -0x1.6354457a1e6c4p+27, -0x1.fc8816a608adfp+32}}},
      {{{0x1.8d7e16f5c537ap-2, -0x1.e10a286bc1975p-56},
        {-0x1.414b3078b710ap-3, 0x1.2d64eb4387728p-58},
        {-0x1.d7f92f17025f7p-5, -0x1.c113f332a7d57p-62},
        {-0x1.0caed94094df5p-4, -0x1.e285db82bd76ep-59},
        {-0x1.1719d77c22756p-3, 0x1.fb814fecc0abep-58},
        {-0x1.d8c07e63e2df5p-2, -0x1.b68658a6b0006p-57}},
       {0.0703125,
        {-0x1.3f8cefcaefa76p+1, -0x1.26017884a8d99p+4, -0x1.8f97063945ea4p+6, 0x1.bbcff0b2ce820p+9,
         0x1.c7f6c672c9a76p+14, 0x1.51c2fec45b9d6p+17, -0x1.b2d5f20db5365p+21, -0x1.64841fc650d88p+25,
         0x1.c55feead79d8fp+28, 0x1.e0dfea9440825p+32}}},
      {{{0x1.8af7bf43e4b93p-2, -0x1.458a358d0dbc8p-56},
        {-0x1.45157ef0f0fbcp-3, 0x1.ee32cf82603fbp-57},
        {-0x1.f2f6a7cec5357p-5, 0x1.f5eec515035bcp-63},
        {-0x1.3523500dc4566p-4, -0x1.00d28cb4ea0adp-58},
        {-0x1.7929c8f59ca96p-3, 0x1.f0111b690fdf0p-59},
        {-0x1.984190b0110b8p-1, 0x1.a2ac4697855e1p-55}},
       {0.0859375,
        {-0x1.218fea97866ebp+2, -0x1.32e864061c5b4p+3, 0x1.41e86c21a0fedp+8, 0x1.f6ef280475de8p+11,
         -0x1.32e7040d831bdp+13, -0x1.d0df6492da56bp+18, 0x1.f3f880377e5c4p+18, 0x1.9b1de45a9b8d6p+25,
         -0x1.43d5268856a4bp+27, -0x1.49e0fd73e815dp+32}}},
      {{{0x1.88699a3c02133p-2, -0x1.e6bb2316d5653p-57},
        {-0x1.491a040d05166p-3, 0x1.8792d9ba65df0p-57},
        {-0x1.093805116e5a9p-4, -0x1.a853c1705eccbp-58},
        {-0x1.6daa8acb2c7d3p-4, 0x1.3fd7b949e47cep-63},
        {-0x1.0cdae41262737p-2, -0x1.88c875f4acf1fp-56},
        {-0x1.2d4aee1b25486p+0, -0x1.3903e05265593p-62}},
       {0.1015625,
        {-0x1.317ab683b367bp+1, 0x1.ad1d73298c01fp+5, 0x1.111c4cac5e8cep+9, -0x1.bdfe2db56b0e1p+10,
         -0x1.5ebd92484a4e6p+15, 0x1.2a38fc5e0442bp+17, 0x1.9472b1460d83dp+21, -0x1.62e30ef554953p+24,
         -0x1.476499e794057p+27, 0x1.5056c13c04dfap+31}}},
      {{{0x1.85d32959205a8p-2, 0x1.05df95fd3e221p-56},
        {-0x1.4d6375d6e2deap-3, 0x1.c951a7ca7a917p-58},
        {-0x1.1c1f4cb8548edp-4, 0x1.8908aae39c7e4p-60},
        {-0x1.bcd559a9543c0p-4, 0x1.332238b15d7a5p-58},
        {-0x1.6aa12c766c286p-2, 0x1.bbdb545c3febap-57},
        {-0x1.0809f5581dd23p+0, -0x1.c3e9c5563e119p-54}},
       {0.1171875,
        {0x1.8b904b4ded0e7p+2, 0x1.69eb65bbd80f6p+6, -0x1.1c66f342065cep+5, -0x1.3e3bf112d076cp+12,
         0x1.7d8a9fb4d0badp+12, 0x1.1836669216ea6p+18, -0x1.4f885b0ea1553p+20, -0x1.59a0c85d2a772p+23,
         0x1.14c04f564b0d6p+27, -0x1.5f69ba73642f6p+27}}}};
  return piece_at(pieces, near, 0, 0.125);
}

}  // namespace assay::accuracy::fits
