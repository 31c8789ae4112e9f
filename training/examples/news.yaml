# Invented sources and claims, written and labelled by a language model.
- title: Brantley Foods third-quarter results
  source: |
    Revenue rose 6% to $2.41 billion, but net profit fell 12% as cocoa costs climbed. "Shoppers have stayed with us," chief executive Mara Quill said. Finance chief Devin Osei told analysts that further price rises were possible next spring, though nothing had been decided. Shares closed down 4%.
  supports: ["Brantley Foods sold more but earned less in the third quarter, squeezed by dearer cocoa.", "Finance chief Devin Osei left the door open to higher prices in the spring.", "The stock slipped even though revenue reached about $2.4 billion."]
  refutes: ["Finance chief Devin Osei confirmed that the company has decided to raise prices in the spring.", "Profit grew 6% while revenue dropped 12%."]
  neither: ["Profit fell as a drought in West Africa drove up cocoa costs.", "The results missed Wall Street's expectations."]
- source: |
    A fire destroyed a furniture warehouse in Kelby early on Sunday. Two firefighters were treated for smoke inhalation; no staff were inside. Fire chief Anton Reyes said the cause was still unknown. Owner Lidia Marsh, who was alerted by a neighbour, promised to keep paying all 40 employees.
  supports: ["Two firefighters needed treatment after a blaze wrecked a Kelby warehouse at the weekend.", "Owner Lidia Marsh has pledged that her 40 workers will still get their wages.", "Officials have yet to establish how the fire began."]
  refutes: ["Two employees needed treatment after being caught inside a burning Kelby warehouse.", "The fire chief said investigators had determined that arson was the cause."]
  neither: ["Owner Lidia Marsh has pledged to rebuild and to keep paying her workers.", "It took crews six hours to control the blaze."]
- question: Why did the transport minister resign?
  source: |
    Transport minister Ivo Halden resigned on Tuesday, a day after auditors found that a rail project was 900 million over budget. Halden denied misleading parliament. Prime Minister Sela Norr thanked him and named Petra Vance acting minister. Opposition leader Tom Ashby called for a public inquiry.
  supports: ["Ivo Halden stepped down following an audit that exposed a large rail overspend.", "Petra Vance will fill the post for now, while the opposition wants an inquiry.", "The outgoing minister rejects the idea that he misled lawmakers."]
  refutes: ["Ivo Halden stepped down shortly before auditors uncovered the rail overspend.", "The outgoing minister admitted that he misled lawmakers."]
  neither: ["Petra Vance, a former mayor, will fill the post for now.", "The prime minister has not ruled out an early election."]
  answers: [["Who demanded an inquiry?", "Sela Norr.", refutes], ["Who is acting minister?", "Petra Vance.", supports]]
- source: |
    Corvane said on Monday it was in early talks to buy smaller rival Nimbex, cautioning that a deal might not result. Two people familiar with the matter put the price at about $3 billion. Nimbex declined to comment. Its shares jumped 22%, while Corvane's lost 3%.
  supports: ["Corvane is exploring a takeover of Nimbex that could reportedly be worth around $3 billion.", "Nimbex stock soared, though the company itself would not discuss the matter.", "The would-be buyer warned that the talks could come to nothing."]
  refutes: ["Corvane has completed a $3 billion takeover of Nimbex.", "Nimbex is in talks to acquire Corvane."]
  neither: ["Corvane is exploring a takeover of Nimbex to expand in Asia.", "Regulators are unlikely to object to the deal."]
- source: |
    Harwick came from behind to beat Stannard 2-1 on Saturday. Luis Ferro put the visitors ahead before Danny Oakes equalised, and substitute Kofi Brandt headed the winner in the 88th minute. "We didn't deserve to lose," Stannard coach Elke Rohr said. Harwick move up to third.
  supports: ["Kofi Brandt came off the bench to give Harwick a late win over Stannard.", "Stannard led through Luis Ferro but ended up losing 2-1.", "Elke Rohr felt the result was unfair on her side."]
  refutes: ["Danny Oakes headed a late winner as Harwick beat Stannard.", "Harwick led throughout the match."]
  neither: ["Kofi Brandt scored his first goal of the season to give Harwick a late win.", "Stannard have not won in five games."]
- title: Central bank holds rates
  source: |
    Policymakers voted 7-2 to leave the benchmark rate at 4.25%, with both dissenters favouring a cut. Governor Amara Lund said inflation, now 3.1%, remained "too high for comfort". Economist Piet Sorel of Dunmore Capital said he expected a first reduction in September.
  supports: ["The central bank kept borrowing costs unchanged, although two officials wanted them lowered.", "Governor Lund signalled continued unease about inflation of just over 3%.", "One economist predicts a cut in September."]
  refutes: ["The central bank unanimously kept borrowing costs unchanged.", "Two officials broke ranks to push for a rate rise."]
  neither: ["The central bank kept borrowing costs unchanged for a fourth straight meeting.", "Governor Lund blamed inflation on strong wage growth."]
- source: |
    Former charity treasurer Neil Garrow, 54, appeared in court on Friday charged with stealing £180,000. He pleaded not guilty. Prosecutor Hana Wells alleged that he forged invoices over six years. Judge Omar Tate granted bail and set the trial for 9 March. The losses were discovered by a volunteer.
  supports: ["An ex-treasurer has denied taking £180,000 from a charity and will stand trial in March.", "Prosecutors say Neil Garrow faked invoices for years.", "Garrow was given bail by Judge Omar Tate."]
  refutes: ["An ex-treasurer has been convicted of taking £180,000 from a charity.", "Prosecutor Hana Wells was accused of faking the invoices."]
  neither: ["Prosecutors say Neil Garrow faked invoices to pay off gambling debts.", "Garrow faces up to ten years in prison."]
  answers: [["Did he admit the theft?", "No.", supports], ["Was bail refused?", "Yes.", refutes]]
- question: What happened with the nurses' strike?
  source: |
    Nurses suspended a strike planned for Thursday after the health ministry raised its pay offer from 3% to 5.5%. Union head Rosa Imbert, who had sought 8%, said she would recommend acceptance. Members vote next week. Health minister Carl Dunne said the money would come from existing budgets.
  supports: ["An improved pay offer has put Thursday's walkout on hold.", "Rosa Imbert is backing the 5.5% proposal even though it falls short of her demand.", "The offer still has to be put to union members."]
  refutes: ["Union members have voted to accept the 5.5% offer.", "The ministry improved its offer after nurses walked out on Thursday."]
  neither: ["Rosa Imbert is backing the proposal, which also includes extra holiday.", "Carl Dunne said no hospital jobs would be lost."]
- source: |
    Voltara is recalling 84,000 electric sedans because a software fault can disable the rear camera. The carmaker knows of three minor collisions and no injuries. The fix will be delivered wirelessly from June. The safety regulator, which first flagged the fault, said its battery investigation was unrelated.
  supports: ["A glitch affecting rear cameras has prompted Voltara to recall more than 80,000 cars.", "Voltara is aware of a few small crashes but of nobody being hurt.", "The problem was first raised by the regulator and will be repaired over the air."]
  refutes: ["A battery defect is the reason for Voltara's recall of 84,000 cars.", "Voltara says three people were hurt."]
  neither: ["The recall will cost Voltara about $40 million.", "A glitch affecting rear cameras in cold weather has prompted the recall."]
- title: Streamly Q2 earnings call
  source: |
    The service added 2.1 million subscribers, reaching 48 million, with all of the growth coming from overseas. Domestic subscribers fell by 200,000. Losses narrowed to $35 million from $110 million. "We aim to break even next year," said founder Jun Arakawa, who hands the chief executive role to Beth Conlon in October.
  supports: ["International sign-ups lifted Streamly to 48 million subscribers despite a decline at home.", "The company is still losing money, but far less than before.", "Beth Conlon will succeed founder Jun Arakawa as chief executive."]
  refutes: ["Streamly swung to a $35 million profit.", "Jun Arakawa will take over from Beth Conlon in October."]
  neither: ["A crackdown on password sharing lifted Streamly to 48 million subscribers.", "Jun Arakawa will stay on as chairman."]
- source: |
    About 3,000 people were evacuated from Port Elsin on Wednesday night, hours before the river burst its banks. No deaths have been reported, but one man is missing. Mayor Dina Faro blamed the regional government for delaying flood defences. Governor Luc Baptiste called her remarks "unhelpful".
  supports: ["Thousands of Port Elsin residents were moved out ahead of the flooding.", "The mayor and the governor are at odds after she faulted the region over late flood defences.", "One person remains unaccounted for."]
  refutes: ["The evacuation of Port Elsin began only after the river overflowed.", "Mayor Dina Faro defended the regional government's record on flood defences."]
  neither: ["Thousands of Port Elsin residents were moved to school gyms ahead of the flooding.", "The flood was the town's worst in fifty years."]
- source: |
    Debut novelist Yara Lindqvist won the Aldous Prize on Monday for The Salt Orchard, beating two-time winner Hugh Merriman. Jury chair Noor Sethi called the book "quietly devastating". Lindqvist, a former midwife, said it was rejected by eleven publishers and that she would donate half of the £40,000 award.
  supports: ["Yara Lindqvist has taken the Aldous Prize with her first novel.", "The ex-midwife plans to give away £20,000 of her winnings.", "The author says nearly a dozen publishers turned the book down."]
  refutes: ["Yara Lindqvist has taken the Aldous Prize for the second time.", "Hugh Merriman, a former midwife, won for The Salt Orchard."]
  neither: ["The ex-midwife plans to give half of her winnings to a maternity charity.", "The jury's decision was unanimous."]
  answers: [["Who chaired the jury?", "Noor Sethi.", supports], ["Is she donating all of the money?", "No.", supports]]
- question: How many jobs is Ostrand cutting?
  source: |
    Ostrand Steel will close its Millbeck plant by December, cutting 1,200 jobs. Chief executive Greta Holm blamed energy prices, not imports. About 300 of those affected will be offered posts at other sites. Union official Sam Pryce said workers had learned of the decision from the radio.
  supports: ["Ostrand is shutting its Millbeck works, which its boss attributes to the cost of energy.", "Roughly a quarter of the affected staff will get the chance to transfer.", "According to the union, employees first heard the news through the media."]
  refutes: ["Ostrand is shutting its Millbeck works, which its boss attributes to cheap imports.", "The Millbeck plant has already closed."]
  neither: ["Ostrand is shutting its century-old Millbeck works.", "The union is considering strike action."]
- source: |
    Hackers accessed names and email addresses of 2 million Quillpay customers in February, the company disclosed on 4 May. Card numbers were not taken. Security researcher Ada Moreau said the attack may be linked to the Greyfin group, but evidence was thin. Senator Paul Ricks criticised the delay.
  supports: ["Quillpay went public in May about a breach that happened months earlier.", "Contact details were exposed, but card numbers were not stolen.", "A researcher tentatively pointed to the Greyfin group."]
  refutes: ["Researcher Ada Moreau said there was conclusive proof that Greyfin was responsible.", "Senator Paul Ricks praised the company's swift disclosure."]
  neither: ["Hackers used a phishing email to reach the details of 2 million customers.", "Quillpay did not pay a ransom."]
- source: |
    Challenger Nadia Korr led incumbent mayor Bill Strand by 412 votes on Wednesday, with some 3,000 postal ballots uncounted. Strand refused to concede. Korr, a schoolteacher, told supporters she was "hopeful but patient". Election clerk Wen Liu said final results would come on Friday.
  supports: ["Nadia Korr holds a narrow lead in a mayoral race that is still being counted.", "The sitting mayor has not admitted defeat.", "The outcome should be known on Friday, according to the election clerk."]
  refutes: ["Nadia Korr has been declared the winner of the mayoral race.", "Bill Strand is 412 votes ahead of his challenger."]
  neither: ["The sitting mayor has not admitted defeat and is demanding a recount.", "Korr campaigned on affordable housing."]
- title: Medrava shares tumble
  source: |
    The stock fell 38% after regulators declined to approve the company's migraine drug, citing problems at a contract factory. They raised no concerns about safety or efficacy. Chief executive Alan Voss said he hoped to reapply within six months. Analyst Priya Nair said a year was more realistic.
  supports: ["Manufacturing issues led regulators to turn down Medrava's migraine treatment.", "Medrava lost more than a third of its market value.", "Analyst Priya Nair expects the new application to take longer than the chief executive hopes."]
  refutes: ["Dangerous side effects led regulators to turn down Medrava's migraine treatment.", "Alan Voss gave a longer timeline for reapplying than Priya Nair did."]
  neither: ["Contamination at a factory in Ireland led regulators to turn down the drug.", "Medrava has no other products on the market."]
  answers: [["Were there safety concerns?", "Yes.", refutes], ["How far did the shares fall?", "38%.", supports]]
- source: |
    A hiker missing for four days was found alive on Mount Serrin on Monday. Helicopter pilot Joel Amundsen spotted Clara Diaz, 29, waving a red jacket. She had a broken ankle and had survived on stream water. Her brother Mateo, who reported her missing, thanked the volunteers.
  supports: ["Clara Diaz was located from the air after four days on the mountain.", "The injured 29-year-old kept herself alive by drinking from a stream.", "It was her brother who raised the alarm."]
  refutes: ["Clara Diaz was spotted by her brother after four days on the mountain.", "The 29-year-old was found unhurt."]
  neither: ["The 29-year-old broke her ankle when she slipped on ice.", "Diaz is expected to leave hospital this week."]
- question: How did Pellam do over the holidays?
  source: |
    Pellam Stores said comparable sales slipped 1.5% over the holidays, as a 9% rise online failed to offset weaker shop visits. Toys were strong; clothing suffered in mild weather. The retailer lowered its full-year profit forecast to £210 million from £240 million but left its dividend unchanged.
  supports: ["Pellam trimmed its profit outlook by £30 million after a soft holiday season.", "Online growth was not enough to make up for quieter shops.", "Shareholders will see no change to the dividend."]
  refutes: ["Pellam cut both its profit outlook and its dividend.", "Clothing sales were hurt by unusually harsh cold."]
  neither: ["Toys and electronics sold well over the holidays.", "Pellam does not plan to close any shops."]
- source: |
    The council approved a 600-home development on the former Tarn airfield by eight votes to five. Councillor Ruth Ames, who voted against, warned of traffic. Developer Castlegate promised a primary school and said 30% of homes would be affordable. Campaigner Leo Finch said his group might seek a judicial review.
  supports: ["A divided council has cleared the way for 600 homes on an old airfield.", "Castlegate says the scheme will include a school and 180 affordable homes.", "Opponents are weighing a legal challenge."]
  refutes: ["Councillor Ruth Ames backed the scheme despite traffic worries.", "Castlegate says most of the homes will be affordable."]
  neither: ["Castlegate says the scheme will include a school and a health centre.", "Opponents fear for rare birds nesting on the site."]
- source: |
    Singer Tova Reyne has postponed the European leg of her tour until autumn after doctors ordered vocal rest. "I'm heartbroken," she wrote. Her manager, Chris Abel, denied reports that she needs surgery. Promoter Northlight said existing tickets remain valid, and the Australian dates will go ahead as planned.
  supports: ["Tova Reyne is delaying her European shows on medical advice.", "Her manager dismissed talk of an operation.", "Fans can keep their tickets, and the Australian concerts are unaffected."]
  refutes: ["Tova Reyne has scrapped her entire tour.", "Her manager confirmed that she needs an operation."]
  neither: ["Tova Reyne is delaying her 14 European shows on medical advice.", "The singer lost her voice during a concert."]
- title: Border talks end without deal
  source: |
    Negotiators from Arvenia and Tolmar left Geneva on Friday without a ceasefire but agreed to exchange 150 prisoners each. Arvenian envoy Mikel Dorn accused Tolmar of stalling. His counterpart, Sana Yusel, described the meetings as "frank". Mediator Inge Falk said talks could resume in May.
  supports: ["Arvenia and Tolmar settled on a prisoner swap but failed to reach a truce.", "Mikel Dorn blamed the other side for dragging its feet.", "A further round may take place in May, the mediator said."]
  refutes: ["Arvenia and Tolmar agreed to stop fighting and swap prisoners.", "Tolmar's envoy Mikel Dorn blamed Arvenia for dragging its feet."]
  neither: ["The two sides settled on a prisoner swap to be overseen by neutral observers.", "The conflict began three years ago."]
  answers: [["Was there any agreement on prisoners?", "No.", refutes], ["Who mediated?", "Sana Yusel.", refutes]]
- source: |
    Builders digging a car park in Wexcombe have uncovered a Roman mosaic. Archaeologist Fiona Drake said it probably dates from the third century and may have belonged to a bathhouse. Site foreman Gus Hale halted work after noticing coloured tiles. The town museum hopes to display it if funding is found.
  supports: ["Construction workers in Wexcombe came across a Roman mosaic thought to date from the third century.", "Fiona Drake suggested it could have been part of a bathhouse.", "Whether it goes on show depends on money."]
  refutes: ["Archaeologist Fiona Drake found the mosaic during a planned research dig.", "The mosaic is now on show at the town museum."]
  neither: ["Construction workers in Wexcombe came across a Roman mosaic depicting dolphins.", "The car park will open six months late."]
- question: Why was Skyreach fined?
  source: |
    The aviation authority fined Skyreach $14 million on Thursday for delaying refunds to 90,000 passengers. Half of the sum will be waived if the airline upgrades its systems within a year. Spokeswoman Tess Arden said Skyreach disagreed but would not appeal. Consumer advocate Raj Mehta called the penalty "pocket change".
  supports: ["Skyreach has been penalised for being slow to repay customers.", "The airline could end up paying only $7 million if it improves its systems in time.", "Raj Mehta regards the fine as too small."]
  refutes: ["The airline intends to challenge the fine on appeal.", "Raj Mehta regards the fine as excessively harsh."]
  neither: ["Skyreach has been penalised for being slow to repay customers after a pilots' strike.", "The fine is the largest the authority has ever imposed."]
- source: |
    Unemployment rose to 5.2% in April from 4.9%, even as employers added 61,000 jobs, because more people began looking for work. Health care led the hiring, while factories shed 8,000 posts. Labour minister Eva Roos called the figures encouraging. March's gain was revised down to 40,000.
  supports: ["A larger pool of job seekers pushed the jobless rate up in April.", "Hiring was strongest in health care, whereas manufacturing lost jobs.", "March turned out weaker than first reported."]
  refutes: ["An overall fall in jobs pushed the unemployment rate up in April.", "Eva Roos described the data as alarming."]
  neither: ["Hiring was strongest in health care, followed by construction.", "Wages did not keep pace with inflation."]
- source: |
    Top seed Ana Belic withdrew from the Corsa Open before her semi-final with a wrist injury, sending Mei Tanaka into the final. Tanaka will face Lotte Visser, who beat Jo Carver in three sets. Belic's coach, Marco Dell, said she was "doubtful" for next month's championships.
  supports: ["Mei Tanaka reached the final without playing her semi-final after Ana Belic pulled out hurt.", "Lotte Visser needed three sets to get past Jo Carver.", "Belic may miss next month's championships, according to her coach."]
  refutes: ["Ana Belic retired midway through her semi-final with a wrist injury.", "Mei Tanaka will meet Jo Carver for the title."]
  neither: ["Mei Tanaka reached her first final after Ana Belic pulled out hurt.", "Belic injured her wrist in practice."]
- title: Halcyon Bank annual results
  source: |
    Pre-tax profit climbed 18% to €1.9 billion, helped by higher interest rates. Investment banking fees dropped by a fifth. The lender set aside €300 million for bad loans, double last year's amount, and announced a €500 million buyback. Chair Otto Weiss said he would retire in 2026.
  supports: ["Higher rates boosted Halcyon's earnings despite a slump in investment banking fees.", "The bank doubled its provision for loans that go sour.", "Halcyon plans to repurchase half a billion euros of stock."]
  refutes: ["A boom in investment banking fees drove Halcyon's earnings higher.", "Otto Weiss resigned as chair with immediate effect."]
  neither: ["The bank doubled its bad-loan provision because of commercial property risks.", "Otto Weiss will retire after a decade as chair."]
  answers: [["How large is the buyback?", "€300 million.", refutes], ["Did profit rise?", "Yes.", supports]]
- source: |
    The launch of the Petrel lunar probe was called off 40 seconds before liftoff on Tuesday when a fuel valve stuck. The weather had been clear. Mission director Sofia Brandl said the probe was undamaged. Engineer Tariq Noon said another attempt could come on Saturday at the earliest.
  supports: ["A jammed valve halted the Petrel moon launch in the final minute.", "The spacecraft came to no harm, the mission director said.", "There will be no new attempt before Saturday, according to an engineer."]
  refutes: ["Storms halted the Petrel moon launch in the final minute.", "The Petrel mission failed 40 seconds after liftoff."]
  neither: ["A jammed valve halted the Petrel moon launch for the second time.", "The probe is designed to search for ice."]
- source: |
    Schools in Ardley will ban phones from September, superintendent Joan Pike announced. The move follows a trial at two schools where, she said, bullying reports fell. Teachers' representative Milo Grant welcomed it, but parent Aisha Bell said she worried about emergencies. Pupils with medical needs are exempt.
  supports: ["Ardley is bringing in a school phone ban after piloting it at two sites.", "A teachers' representative is in favour, while one parent voiced concern about emergencies.", "The rule will not apply to children with medical needs."]
  refutes: ["Teachers' representative Milo Grant came out against the ban.", "The ban will cover every pupil without exception."]
  neither: ["The superintendent said the pilot cut bullying reports and raised test scores.", "Most parents oppose the ban."]
- question: Who invested in Loomwork?
  source: |
    Robotics start-up Loomwork has raised $70 million in a round led by Ferngate Ventures, with existing backer Oriel joining. Co-founder Isha Rao said the money would fund a factory in Ohio. She declined to give a valuation. The company, which is not yet profitable, employs 130 people.
  supports: ["Ferngate Ventures headed a $70 million investment in Loomwork.", "The start-up, which has yet to turn a profit, intends to spend the cash on an Ohio plant.", "Isha Rao would not say what the company is worth."]
  refutes: ["Oriel invested in Loomwork for the first time, leading the round.", "The already profitable start-up intends to spend the cash on an Ohio plant."]
  neither: ["The start-up intends to spend the cash on an Ohio plant and 200 new hires.", "Isha Rao founded the company while at university."]
- source: |
    Health officials are investigating 47 salmonella cases in three counties. Nine people were hospitalised and all have since gone home. Epidemiologist Karl Ono said cucumbers were the leading suspect, but tests were pending. Grower Sunfield Farms withdrew its produce voluntarily; its owner, Bea Lomax, said she was cooperating.
  supports: ["Cucumbers are suspected in a salmonella outbreak that has sickened nearly 50 people.", "Everyone who was admitted to hospital has been discharged.", "Sunfield Farms chose to pull its produce."]
  refutes: ["Tests have confirmed cucumbers as the source of the outbreak.", "Officials forced Sunfield Farms to pull its produce."]
  neither: ["Cucumbers are suspected in an outbreak that has sickened 47 people, mostly children.", "Sunfield Farms has never had a recall before."]
  answers: [["Is anyone still in hospital?", "Yes.", refutes], ["How many were hospitalised?", "Nine.", supports]]
