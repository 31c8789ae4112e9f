# Invented sources and claims, written and labelled by a language model.
- source: |
    Mia: are we still on for dinner at 7?
    Josh: stuck at work, can we do 8?
    Mia: sure, I'll call the restaurant and move it
    Josh: thanks. Is Lena coming?
    Mia: no, she's got a cold. Her boyfriend's still coming though
  supports: ["Dinner is being pushed back an hour because Josh is held up at work.", "Mia will change the booking.", "Lena is ill and won't join them, but her boyfriend will."]
  refutes: ["Dinner is being pushed back an hour because Mia is held up at work.", "Lena and her boyfriend are both staying home."]
  neither: ["Mia will change the booking at the Italian restaurant.", "Josh hasn't met Lena's boyfriend before."]
- title: Release sync, 12 March
  source: |
    Priya: The payment bug is still open, so I don't want to ship Thursday.
    Tom: I can have a fix by Friday.
    Priya: Then we release Monday. Ana, can you tell the customers?
    Ana: Yes, I'll email them today. Do we keep dark mode in?
    Priya: Keep it.
  supports: ["The release slips from Thursday to Monday owing to an unresolved payment bug.", "Tom expects to fix the bug by Friday, and Ana will notify customers.", "Dark mode stays in the release."]
  refutes: ["Ana will fix the bug, and Tom will notify customers.", "The team dropped dark mode from the release."]
  neither: ["The release slips to Monday owing to a bug that charges users twice.", "Tom will work over the weekend."]
  answers: [["When is the release now?", "Friday.", refutes], ["Who tells the customers?", "Ana.", supports]]
- question: What do guests think of the hotel?
  source: |
    ★★★★ Spotless room and two minutes from the beach. Breakfast was overpriced.
    ★★ Couldn't sleep because of the bar downstairs. Staff were kind and moved us the next day.
    ★★★★★ Lovely staff, great pool. We skipped breakfast, too expensive.
  supports: ["Guests speak well of the staff but find breakfast costly.", "One reviewer was kept awake by the bar and was given another room.", "The hotel is a short walk from the beach."]
  refutes: ["Guests consider breakfast good value.", "Staff refused to help the guest who was bothered by noise."]
  neither: ["Guests speak well of the staff, the pool and the spa.", "The hotel doesn't offer parking."]
- source: |
    Hi Martin, thanks for the quote. $18,000 is above our budget of $15,000. If you can drop the training day and meet that figure, I can sign this week. Delivery in June is fine. I'm away on Friday, so please copy in my colleague Sunita. Best, Helen
  supports: ["Helen asks Martin to take $3,000 off the quote and is willing to forgo training.", "She is ready to sign this week if the price fits her budget.", "Sunita should be copied in since Helen is out on Friday."]
  refutes: ["Helen accepts Martin's $18,000 quote.", "Helen objects to the June delivery date."]
  neither: ["Helen has a cheaper offer from another supplier.", "Sunita should be copied in since Helen is at a conference on Friday."]
- source: |
    Customer: I was charged twice for my May bill.
    Agent: I see it, sorry. That was an error on our side. I've refunded $49; allow five days.
    Customer: Can I get a free month too?
    Agent: I can't do that, but I've added a $10 credit.
    Customer: Fine, thanks.
  supports: ["The agent acknowledged a duplicate charge and refunded $49.", "The customer asked for a free month but got a $10 credit instead.", "The company took responsibility for the mistake."]
  refutes: ["The agent granted the customer a free month.", "The agent blamed the customer's bank for the duplicate charge."]
  neither: ["The agent acknowledged a duplicate charge caused by a system upgrade.", "The customer has been overcharged in earlier months too."]
- source: |
    Ben: can I borrow your car Saturday? moving a desk
    Carla: I need it till noon, after that it's yours
    Ben: perfect, I'll fill the tank
    Carla: the desk won't fit unless you fold the seats
    Ben: ok. Dev's helping me carry it
  supports: ["Carla will lend Ben her car on Saturday afternoon.", "Ben offers to refuel it.", "Dev is going to help Ben move a desk."]
  refutes: ["Ben will lend Carla his car on Saturday afternoon.", "Ben can have the car only in the morning."]
  neither: ["Dev is going to help Ben move a desk to his new flat.", "Ben's own car is being repaired."]
  answers: [["Will the desk fit with the seats up?", "No.", supports], ["Who helps carry it?", "Carla.", refutes]]
- title: Reviews of the Brisa 300 blender
  source: |
    "Crushes ice in seconds, but it's as loud as a drill." - Kay
    "The lid cracked after two months. Support sent a new one free within a week." - Omar
    "Powerful and easy to rinse. Too tall for my cupboard, and yes, noisy." - Jill
  supports: ["Reviewers find the Brisa 300 strong but loud.", "One buyer's lid broke and was replaced at no cost.", "Jill likes how simple it is to clean, though she has trouble storing it."]
  refutes: ["Reviewers praise the Brisa 300 for running quietly.", "Omar had to pay for a new lid."]
  neither: ["One buyer's lid broke in the dishwasher and was replaced at no cost.", "Reviewers find the Brisa 300 reasonably priced."]
- source: |
    Doctor: How long have you had the headaches?
    Patient: About three weeks, mostly mornings. No nausea.
    Doctor: Your blood pressure is a bit high. I won't prescribe anything yet. Measure it at home daily and come back in two weeks.
    Patient: Should I stop coffee?
    Doctor: Just cut down.
  supports: ["The patient reports around three weeks of mainly morning headaches without nausea.", "The doctor holds off on medication and asks for daily blood pressure readings.", "The patient is advised to drink less coffee rather than give it up."]
  refutes: ["The doctor starts the patient on blood pressure tablets.", "The patient reports headaches accompanied by nausea."]
  neither: ["The doctor asks for daily blood pressure readings and a blood test.", "The patient has no family history of hypertension."]
- question: What was decided about the budget?
  source: |
    Chair: We have 20,000 left. Roof or playground?
    Walt: Playground. Parents keep asking.
    Nina: The roof leaks into the library. It can't wait.
    Chair: Hands up... four to two for the roof. Nina will collect three quotes. We'll revisit the playground in autumn.
  supports: ["The group voted to spend the remaining money on the roof.", "Walt argued for the playground, citing requests from parents.", "Nina is to gather quotes, and the playground will be discussed again in autumn."]
  refutes: ["Everyone voted for the roof.", "Nina argued that the roof repair could be put off."]
  neither: ["Nina is to gather three quotes by the end of the month.", "The leak has ruined a number of library books."]
- source: |
    Team, the office will be closed on 14 and 15 August while the wiring is replaced. Please work from home and take your laptops with you on the 13th. The VPN will stay up, but desk phones won't. Anyone needing a meeting room should ask Farid. Thanks, Louise
  supports: ["Louise tells staff to work remotely during a two-day closure for electrical work.", "Desk phones will be down, although the VPN will keep running.", "Farid is the contact for meeting rooms."]
  refutes: ["Staff are being given two days off while the wiring is replaced.", "The VPN will be down, although desk phones will keep running."]
  neither: ["The wiring is being replaced after it failed an inspection.", "Farid, the office manager, is the contact for meeting rooms."]
  answers: [["Will the VPN work?", "Yes.", supports], ["Will desk phones work?", "Yes.", refutes]]
- source: |
    Zoe: I GOT THE JOB
    Dad: Wonderful! The one in Leeds?
    Zoe: no they turned me down, the Bristol one. start 3 Oct
    Dad: Need help finding a flat?
    Zoe: staying with Aunt Pat the first month, then maybe
  supports: ["Zoe tells her father she has been hired in Bristol and begins in October.", "Her Leeds application was unsuccessful.", "She will live with her aunt at first."]
  refutes: ["Zoe turned down an offer in Leeds.", "Zoe will stay with her father for the first month."]
  neither: ["Zoe tells her father she has been hired as a designer in Bristol.", "The Bristol job pays more than the Leeds one."]
- title: Incident channel
  source: |
    Ravi: checkout has been throwing 500s since 14:05
    Elle: my config change went out at 14:03, rolling back
    Ravi: errors gone as of 14:25. search was never affected
    Moe: I'll write the postmortem. Elle, can you add a validation test?
    Elle: will do tomorrow
  supports: ["Checkout failed for about twenty minutes and recovered after Elle reverted her change.", "Moe takes on the postmortem, while Elle will add a test the next day.", "The outage did not extend to search."]
  refutes: ["Elle's config change went out after the errors had started.", "Both checkout and search went down."]
  neither: ["Checkout failed for about twenty minutes, costing some 300 orders.", "Elle's change had not been reviewed."]
- source: |
    Tenant: The boiler's been out since Monday. No hot water at all.
    Landlord: Sorry. The plumber can come Thursday between 9 and 12.
    Tenant: I'm at work then.
    Landlord: I'll let him in myself. I'll also take £50 off next month's rent.
    Tenant: Okay, just keep the cat inside.
  supports: ["A plumber will visit on Thursday morning about the broken boiler.", "The landlord will provide access because the tenant will be working.", "The landlord volunteers a £50 rent reduction."]
  refutes: ["The tenant will stay home to let the plumber in.", "The landlord adds £50 to the rent for the repair."]
  neither: ["A plumber will visit on Thursday morning to replace the boiler's pump.", "The boiler hasn't been serviced in years."]
- question: Is the restaurant any good?
  source: |
    Dana: Best ramen in town, but we queued 50 minutes. They don't take bookings.
    Luis: Broth was too salty for me. Dumplings were excellent. Cash only, annoyingly.
    Pru: Went on a Tuesday lunchtime and walked straight in. Loved the vegan ramen.
  supports: ["Opinions on the ramen are mostly positive, although one diner found the broth oversalted.", "Waiting times vary, from no queue to nearly an hour.", "The restaurant accepts neither reservations nor cards."]
  refutes: ["All three diners had to wait a long time.", "Luis was disappointed by the dumplings."]
  neither: ["The restaurant offers vegan and gluten-free ramen.", "Diners describe the portions as generous."]
  answers: [["Can I book a table?", "No.", supports], ["Is there a vegan option?", "No.", refutes]]
- source: |
    Dear Professor Adler, I've been in hospital since Sunday and can't finish the essay by Wednesday. Could I have another week? Kim

    Dear Kim, I can give you until Monday, not the full week. No need for a doctor's note. Ask Jonas for the lecture slides. Get well, R. Adler
  supports: ["Kim asks for more time on an essay because of a hospital stay.", "Professor Adler grants a shorter extension than requested.", "Kim doesn't have to provide medical proof."]
  refutes: ["Professor Adler grants the full extra week.", "The extension depends on Kim supplying a doctor's note."]
  neither: ["Kim asks for more time on an essay because of an operation.", "Jonas is the course's teaching assistant."]
- source: |
    Ola: what are we getting mum for her 60th?
    Finn: spa weekend? 240 total
    Ola: 80 each if Greg's in
    Greg: I'm in but can't pay till the 28th
    Finn: I'll book it now and you both pay me back
    Ola: not a word to dad, he'll blab
  supports: ["The three will split the cost of a spa weekend for their mother's birthday equally.", "Finn will pay up front, and Greg will settle later.", "Ola wants it kept from their father."]
  refutes: ["Greg declines to chip in for the gift.", "The spa weekend was Ola's suggestion."]
  neither: ["Finn will pay up front with his credit card.", "Their mother has never been to a spa."]
- title: Hiring debrief
  source: |
    Sara: Okafor had the best coding round by far.
    Will: Agreed, but he's never led a team. Brandt has.
    Sara: Brandt can't start until January.
    Ines: We need someone by October. Let's offer it to Okafor, subject to references. Will, you call them.
    Will: Fine.
  supports: ["The panel chooses Okafor, provided his references check out.", "Will points out that Okafor lacks leadership experience.", "Brandt would not be available early enough."]
  refutes: ["The panel makes Okafor an unconditional offer.", "Will disputes that Okafor did best in the coding round."]
  neither: ["Brandt asked for a higher salary than Okafor.", "Will is to call Okafor's two references by Friday."]
- source: |
    Agent: Your 9:40 to Lisbon is cancelled because of a crew shortage. I have 13:15 via Madrid or 18:30 direct.
    Passenger: Direct, please. I'm travelling with a toddler.
    Agent: Done. Here are two meal vouchers. Your bags will transfer automatically.
    Passenger: Lounge access?
    Agent: Not on this fare, sorry.
  supports: ["After a cancellation, the passenger opts for the later nonstop flight.", "The agent hands out meal vouchers but turns down the lounge request.", "A lack of crew caused the cancellation."]
  refutes: ["The passenger is rebooked through Madrid.", "The passenger must collect the bags and check them in again."]
  neither: ["The agent hands out two meal vouchers worth €15 each.", "The passenger is going to Lisbon to visit family."]
  answers: [["Which flight did the passenger take?", "The 13:15.", refutes], ["Was weather the cause?", "No.", supports]]
- question: What do users say about the update?
  source: |
    1 star: Since version 5 it logs me out every day. Used to love this app.
    3 stars: New design looks nice, but they removed offline maps, which I relied on.
    2 stars: Constant logouts. Wrote to support twice, no reply. Battery use is better, I'll admit.
  supports: ["Two users complain about being signed out repeatedly.", "One reviewer likes the new look but misses offline maps.", "A user concedes that battery consumption has improved."]
  refutes: ["The update added offline maps.", "One user says support responded promptly."]
  neither: ["Two Android users complain about being signed out repeatedly.", "Users are unhappy about a price rise."]
- source: |
    Hana: did you feed Biscuit?
    Rob: yes at 6. he didn't finish it
    Hana: that's the third day. I'm calling the vet
    Rob: he's still playing and drinking, I think it's the new food
    Hana: maybe. booked anyway, tomorrow 4pm. can you take him?
    Rob: ok
  supports: ["Biscuit has been leaving food for three days, so Hana books a vet visit.", "Rob suspects the change of food is to blame.", "Rob agrees to take Biscuit to tomorrow's appointment."]
  refutes: ["Rob forgot to feed Biscuit.", "Biscuit has stopped drinking and playing."]
  neither: ["Rob agrees to leave work early to take Biscuit to the vet.", "Biscuit has lost weight."]
- title: "Re: Invoice 2291 overdue"
  source: |
    Hello Mr Varga, apologies for the delay. The invoice went to a colleague who has left, so we only saw it yesterday. We'll pay the €4,200 on Friday. We don't accept the €80 late fee, as our contract doesn't provide for one. Please use accounts@ in future. Regards, Tilda Moss
  supports: ["Tilda Moss explains that the invoice was missed because it was sent to a former employee.", "She promises payment on Friday but contests the late fee.", "She asks that future invoices go to the accounts address."]
  refutes: ["She agrees to pay both the invoice and the late fee.", "Tilda Moss says the invoice has already been paid."]
  neither: ["She promises payment by bank transfer on Friday.", "Mr Varga has threatened to suspend deliveries."]
- source: |
    Host: You sold the bakery in 2019. Why?
    Marta: Not money, we were doing well. I was exhausted.
    Host: Any regrets?
    Marta: I miss the customers, never the 3 a.m. starts. Now I teach baking online, and my son does the filming. A book might come one day.
  supports: ["Marta says exhaustion rather than finances led her to sell her bakery.", "She now gives online baking lessons filmed by her son.", "She misses her customers but not the early hours."]
  refutes: ["Marta sold her bakery because it was losing money.", "Marta has already published her book."]
  neither: ["Marta sold her bakery to a former apprentice in 2019.", "She earns more from teaching than she did from the shop."]
  answers: [["Who films the lessons?", "Her son.", supports], ["Does she miss the customers?", "No.", refutes]]
- source: |
    Coach Lee: Saturday's match is moved to Oak Park, our pitch is waterlogged. Still 10am.
    Amy: I can drive three kids
    Raj: could you take Nikhil? I'm on shift
    Amy: sure, pickup 9:15
    Coach Lee: Bring the white shirts, the other team plays in blue.
  supports: ["The match has a new venue because the home pitch is too wet, but the time is unchanged.", "Amy will give Nikhil a lift since Raj is working.", "The players should wear white."]
  refutes: ["The match has been moved to a later time.", "Raj will drive Amy's child to the match."]
  neither: ["Amy will give Nikhil a lift and bring snacks for the team.", "Saturday's match is a cup semi-final."]
- question: How did the sales call go?
  source: |
    Rep: Would all 200 staff need seats?
    Client: Only the 40 in support, at first. Single sign-on is a must.
    Rep: That's in the Business tier only.
    Client: Hm. I'd need our CFO's approval. Could we trial it?
    Rep: Thirty days, free. I'll send the link today.
  supports: ["The client would start with 40 seats for the support team.", "Their need for single sign-on points to the Business tier.", "No purchase was made yet, but the rep offered a free 30-day trial."]
  refutes: ["The client signed up for 200 seats.", "The rep said single sign-on comes with every tier."]
  neither: ["The client's CFO is unlikely to approve the cost.", "The rep will send a trial link and a case study today."]
- source: |
    "Runs small, I had to exchange my 9 for a 10. Bone dry after a day in the rain." (Pete)
    "Order a size up. Took two weeks to break in, now very comfy." (Shan)
    "Great grip on wet rock, but the laces frayed in a month." (Uma)
  supports: ["Two buyers indicate that the sizing is on the small side.", "The footwear earns praise for keeping water out and for traction.", "Shan found them comfortable only after a breaking-in period."]
  refutes: ["Buyers recommend ordering a size down.", "Uma complains that the soles are slippery."]
  neither: ["The footwear earns praise for its traction and light weight.", "Pete didn't have to pay for the exchange."]
- title: Residents' association minutes
  source: |
    Mr Doyle proposed raising the monthly fee from $90 to $110 to fund lift repairs. Ms Chen objected, saying the reserve should be used first. The treasurer, Mrs Abara, replied that the reserve holds only $6,000. No vote was taken as the meeting lacked a quorum.
  supports: ["Mr Doyle suggested a $20 monthly increase to pay for fixing the lift.", "Ms Chen preferred drawing on the reserve.", "Too few people attended for the matter to be voted on."]
  refutes: ["Residents approved a $20 monthly increase.", "Ms Chen seconded the proposal and urged leaving the reserve untouched."]
  neither: ["The lift repairs are expected to cost $25,000.", "Mrs Abara has been treasurer for six years."]
  answers: [["Was there a vote?", "Yes.", refutes], ["Who is the treasurer?", "Mrs Abara.", supports]]
- source: |
    Ivy: you left your charger at mine
    Noah: ugh. can you bring it to class?
    Ivy: not going tomorrow, dentist. I could give it to Sam
    Noah: he loses everything. I'll come by tonight
    Ivy: after 9 pls, I'm at yoga before
  supports: ["Noah will fetch his charger from Ivy's place this evening.", "Ivy is missing tomorrow's class for a dental appointment.", "Noah doesn't trust Sam with the charger."]
  refutes: ["Ivy left her charger at Noah's place.", "They agree that Sam will deliver the charger."]
  neither: ["Noah will fetch his laptop charger and his notes this evening.", "Ivy has a toothache."]
- source: |
    Hi all, after seven years I'm leaving on 30 June to study marine biology. Dario will take over the Nordic accounts, and Fay gets the rest until a replacement is hired. No gifts, please, but do join me for drinks on the 28th at the Anchor. Warmly, Colette
  supports: ["Colette is leaving at the end of June to pursue studies.", "Her accounts will be divided between Dario and Fay.", "She invites colleagues for drinks two days before she goes and asks for no presents."]
  refutes: ["Colette is leaving to join a competitor.", "Fay will take over the Nordic accounts."]
  neither: ["Colette is leaving to study marine biology in Norway.", "Dario is being promoted."]
- question: What did the mechanic find?
  source: |
    Mechanic: The noise is your front brake pads. Discs are fine. It's 160 with labour.
    Owner: Go ahead. And the tyres?
    Mechanic: Rears are wearing, but they'll last until winter.
    Owner: Leave those, then. Ready today?
    Mechanic: Parts come in the morning, so tomorrow by noon.
  supports: ["The mechanic traces the noise to the front pads, and the owner approves the repair.", "The owner decides against replacing the tyres for now.", "The car won't be ready until the next day because the parts have yet to arrive."]
  refutes: ["Both the pads and the discs need replacing.", "The quote of 160 excludes labour."]
  neither: ["The owner decides against new tyres because money is tight.", "The mechanic offers a courtesy car."]
  answers: [["Are the discs okay?", "Yes.", supports], ["Did the owner approve the brake work?", "No.", refutes]]
- source: |
    Lucy: Survey's in. 62% preferred the green packaging.
    Abe: Only 80 people answered, though. I'd rerun it.
    Lucy: No time, the printer needs files Friday.
    Gwen: Go with green for the first batch only, and we'll look at sales afterwards. Abe, send the files.
  supports: ["Gwen settles on green packaging for the initial batch.", "Abe is wary of the survey because of its small sample.", "Lucy says the printing deadline leaves no room for another survey."]
  refutes: ["The team decides to repeat the survey before printing.", "Gwen asks Lucy rather than Abe to send the files."]
  neither: ["Most respondents preferred the green packaging to the blue.", "Green packaging costs no more to print."]
